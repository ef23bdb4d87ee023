import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import typescript from 'typescript-eslint'

export default defineConfig(
  globalIgnores([
    '.venv',
    'dist',
    'celigo_nb/engine/bundles',
    'celigo_nb/explorer/static',
    'celigo_nb/labextension',
    'celigo_nb/routing/static',
    'labextension/lib',
  ]),
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
)
