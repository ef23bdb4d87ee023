// Bundles each widget's script and styles, as anywidget loads them.
import { build } from 'esbuild'
import { writeLicences } from './licences.mjs'

// A widget's script and styles are saved with its state in a notebook.
const MAX_BYTES = 160_000

const source = 'labextension/src/widgets'
const outdir = 'celigo_nb/display/static'
const WIDGETS = ['explorer', 'routing', 'debugger', 'profile']
const LESSON = 'labextension/src/lesson/page'
const shared = { outdir, bundle: true, minify: true, metafile: true, target: ['chrome120', 'firefox120', 'safari17.2'] }

const { metafile } = await build({
  ...shared,
  entryPoints: [
    ...WIDGETS.map(name => ({ in: `${source}/${name}/main.tsx`, out: name })),
    ...WIDGETS.map(name => ({ in: `${source}/${name}/styles/index.css`, out: name })),
    // A `Records` has the explorer's table and its styles, without the rest.
    { in: `${source}/explorer/records.tsx`, out: 'records' },
    // Never saved, so it has no limit: the routing lab asks the kernel for it.
    { in: `${source}/shared/editors.ts`, out: 'editors' },
  ],
  format: 'esm',
})

// A lesson's page is one file, whose script is no module.
const lesson = await build({
  ...shared,
  entryPoints: ['main.tsx', 'styles/index.css'].map(file => ({ in: `${LESSON}/${file}`, out: 'lesson' })),
  format: 'iife',
})
Object.assign(metafile.inputs, lesson.metafile.inputs)

// dagre's own build already holds graphlib, so esbuild never sees it.
writeLicences(metafile, outdir, ['@dagrejs/graphlib'])

for (const name of WIDGETS) {
  const bytes = metafile.outputs[`${outdir}/${name}.js`].bytes + metafile.outputs[`${outdir}/${name}.css`].bytes
  if (bytes > MAX_BYTES) throw new Error(`The ${name} widget takes ${bytes} bytes, and may take ${MAX_BYTES}.`)
}
