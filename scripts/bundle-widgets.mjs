// Bundles each widget's script and styles, as anywidget loads them.
import { build } from 'esbuild'
import { writeLicences } from './licences.mjs'

// A widget's script and styles are saved with its state in a notebook.
const MAX_BYTES = 130_000

const source = 'labextension/src/widgets'
const outdir = 'celigo_nb/display/static'
const STYLES = { explorer: 'styles/explorer.css', routing: 'routing.css' }

const { metafile } = await build({
  entryPoints: Object.entries(STYLES).flatMap(([name, styles]) => [
    { in: `${source}/${name}/main.tsx`, out: name },
    { in: `${source}/${name}/${styles}`, out: name },
  ]),
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  target: ['chrome120', 'firefox120', 'safari17.2'],
})
// dagre's own build already holds graphlib, so esbuild never sees it.
writeLicences(metafile, outdir, ['@dagrejs/graphlib'])

for (const name of Object.keys(STYLES)) {
  const bytes = metafile.outputs[`${outdir}/${name}.js`].bytes + metafile.outputs[`${outdir}/${name}.css`].bytes
  if (bytes > MAX_BYTES) throw new Error(`The ${name} widget takes ${bytes} bytes, and may take ${MAX_BYTES}.`)
}
