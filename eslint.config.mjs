import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import typescript from 'typescript-eslint'

const engine = 'celigo_nb/engine'
const front = 'labextension/src'

/** The folders that the `target` may import nothing from, not even types. */
const zones = [
  { target: engine, from: 'celigo_nb/dialects' },
  { target: `${engine}/pipeline`, from: [`${engine}/inspector`, `${engine}/templates`, `${engine}/modules`] },
  { target: `${engine}/templates`, from: `${engine}/inspector` },
  { target: `${front}/explorer`, from: `${front}/routing` },
]

export default defineConfig(
  globalIgnores([
    '.venv',
    'dist',
    'celigo_nb/engine/bundles',
    'celigo_nb/explorer/static',
    'celigo_nb/labextension',
    'celigo_nb/routing/static',
    'labextension/lib',
    'tests/downloads/version1',
  ]),
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts', '.tsx'] })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { basePath: import.meta.dirname, zones }],
    },
  },
)
