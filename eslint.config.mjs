import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import typescript from 'typescript-eslint'

const engine = 'labextension/src/engine'
const front = 'labextension/src'
const widgets = 'labextension/src/widgets'

/** The folders that the `target` may import nothing from, not even types. */
const zones = [
  { target: engine, from: [`${front}/hosts`, widgets, `${front}/plugins`] },
  { target: `${front}/hosts`, from: [widgets, `${front}/plugins`] },
  { target: widgets, from: [engine, `${front}/hosts`, `${front}/plugins`] },
  { target: `${front}/plugins`, from: [engine, `${front}/hosts`, widgets] },
  { target: `${front}/lesson/page`, from: [engine, `${front}/hosts`, `${front}/plugins`] },
  { target: `${front}/lesson/worker`, from: [widgets, `${front}/plugins`, `${front}/lesson/page`] },
  { target: `${engine}/pipeline`, from: [`${engine}/inspector`, `${engine}/templates`, `${engine}/modules`] },
  { target: `${engine}/templates`, from: `${engine}/inspector` },
  ...['explorer', 'routing', 'debugger', 'profile'].map((name, _, all) => ({
    target: ['shared', ...all.filter(other => other !== name)].map(other => `${widgets}/${other}`),
    from: `${widgets}/${name}`,
  })),
]

export default defineConfig(
  globalIgnores([
    '.venv',
    'dist',
    'celigo_nb/engine/bundles',
    'celigo_nb/display/static',
    'celigo_nb/labextension',
    'labextension/lib',
    'labextension/src/generated',
    'tests/release',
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
