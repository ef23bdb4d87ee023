// Bundles each widget's script and styles, as anywidget loads them.
import { build } from 'esbuild'
import { writeLicences } from './licences.mjs'

// Both files are saved with the state of every widget in a notebook.
const MOST_BYTES = 130_000

async function bundle(name, styles, inlined) {
  const [source, outdir] = [`labextension/src/${name}`, `celigo_nb/${name}/static`]
  const { metafile } = await build({
    entryPoints: [
      { in: `${source}/main.tsx`, out: name },
      { in: `${source}/${styles}`, out: name },
    ],
    outdir,
    bundle: true,
    minify: true,
    metafile: true,
    format: 'esm',
    target: ['chrome120', 'firefox120', 'safari17.2'],
  })
  writeLicences(metafile, outdir, inlined)

  const bytes = Object.values(metafile.outputs).reduce((sum, output) => sum + output.bytes, 0)
  if (bytes > MOST_BYTES) throw new Error(`The ${name} widget takes ${bytes} bytes, and may take ${MOST_BYTES}.`)
}

// dagre's own build already holds graphlib, so esbuild never sees it.
await bundle('explorer', 'styles/explorer.css', ['@dagrejs/graphlib'])
await bundle('routing', 'routing.css')
