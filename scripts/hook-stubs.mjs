// Writes the hooks' stubs beside the compiled extension, from their one description in hook_points.py.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { env } from 'node:process'
import { URL } from 'node:url'

const root = new URL('..', import.meta.url)
const program = `
import json
from celigo_nb.flows.hook_points import HOOK_POINTS, stub_cell
print(json.dumps({name: stub_cell(name) for name in HOOK_POINTS}))
`

const stubs = execFileSync(env.PYTHON ?? 'python3', ['-c', program], { cwd: root, encoding: 'utf8' })
writeFileSync(new URL('labextension/lib/plugins/starters/stubs.js', root), `export const STUBS = ${stubs}`)
