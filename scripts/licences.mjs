import { readFileSync, readdirSync, writeFileSync } from 'node:fs'

/** Writes, beside a bundle, the licences of the libraries that esbuild put in it. */
export function writeLicences(metafile, outdir, inlined = []) {
  const found = Object.keys(metafile.inputs).flatMap(path => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [])
  const folders = new Set([...found, ...inlined.map(name => `node_modules/${name}`)])
  const notices = [...folders].sort().map(folder => {
    const file = readdirSync(folder).find(name => /^licen[cs]e/i.test(name))
    return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`
  })
  writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, notices.join(`\n${'-'.repeat(79)}\n`))
}
