// Bundles the explorer's script and styles, as anywidget loads them.
import { build } from 'esbuild'
import { writeLicences } from './licences.mjs'

const source = 'labextension/src/explorer'
const outdir = 'celigo_nb/explorer/static'
// Both files are saved with the state of every widget in a notebook.
const MOST_BYTES = 130_000

const { metafile } = await build({
  entryPoints: [
    { in: `${source}/main.tsx`, out: 'explorer' },
    { in: `${source}/styles/explorer.css`, out: 'explorer' },
  ],
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  target: ['chrome120', 'firefox120', 'safari17.2'],
})

// dagre's own build already holds graphlib, so esbuild never sees it.
writeLicences(metafile, outdir, ['@dagrejs/graphlib'])

const bytes = Object.values(metafile.outputs).reduce((sum, output) => sum + output.bytes, 0)
if (bytes > MOST_BYTES) throw new Error(`The explorer takes ${bytes} bytes, and may take ${MOST_BYTES}.`)
