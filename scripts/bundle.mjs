// Bundles the TypeScript that runs in V8, with the licences of the libraries that end up inside.
import { readdirSync } from 'node:fs'
import { build } from 'esbuild'
import { writeLicences } from './licences.mjs'

const engine = 'labextension/src/engine'
const outdir = 'celigo_nb/engine/bundles'
const modules = readdirSync(`${engine}/modules`).map(file => file.replace(/\.ts$/, ''))

const { metafile } = await build({
  entryPoints: {
    pipeline: `${engine}/pipeline/main.ts`,
    inspector: `${engine}/inspector/main.ts`,
    replay: `${engine}/replay/main.ts`,
    'js-mapper': 'labextension/src/hosts/js-mapper/main.ts',
    'script-snap': 'labextension/src/hosts/script-snap/main.ts',
    ...Object.fromEntries(modules.map(name => [name, `${engine}/modules/${name}.ts`])),
  },
  outdir,
  bundle: true,
  metafile: true,
  target: 'es2024',
  // sjcl and Handlebars do without these when they cannot load them.
  external: ['crypto', 'source-map'],
  // Each bundle is one expression that gives its exports, so it leaves no global for scripts to find.
  format: 'iife',
  globalName: 'bundle',
  banner: { js: '(() => {' },
  footer: { js: 'return bundle })()' },
})

// It goes into every lesson, so it is minified. Its libraries are among those of the bundles above.
await build({
  entryPoints: { 'lesson-worker': 'labextension/src/lesson/worker/main.ts' },
  outdir,
  bundle: true,
  minify: true,
  target: 'es2024',
  format: 'iife',
})

writeLicences(metafile, outdir)
