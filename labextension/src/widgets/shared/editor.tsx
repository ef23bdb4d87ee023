// A notebook saves a widget's script with each widget, so CodeMirror is kept out of it and comes from the kernel.
import { useLayoutEffect, useRef } from 'preact/hooks'
import type * as Editors from './editors'

let editors: typeof Editors

/** Imports the editors' bundle, unless an earlier lab in this page has. `hash` tells its versions apart. */
export async function loadEditors(hash: string, fetchBundle: () => Promise<Record<string, string>>) {
  // Each widget has its own copy of this module, so only the page itself can remember.
  const page = globalThis as Record<symbol, typeof Editors>
  const key = Symbol.for(`celigo-nb editors ${hash}`)
  if (!page[key]) {
    const url = URL.createObjectURL(new Blob([(await fetchBundle()).editors], { type: 'text/javascript' }))
    page[key] = (await import(url)) as typeof Editors
    URL.revokeObjectURL(url)
  }
  editors = page[key]
  return { loaded: true }
}

/** For a page that has the editors in its own bundle. */
export const provideEditors = (bundle: typeof Editors) => void (editors = bundle)

interface Props extends Editors.Purpose {
  text: string
  invalid: boolean
  onEdit: (text: string) => void
}

/** A condition or a script to edit. `loadEditors` or `provideEditors` must have finished. */
export function Editor({ text, invalid, onEdit, ...purpose }: Props) {
  const parent = useRef<HTMLDivElement>(null)
  const editor = useRef<ReturnType<typeof editors.createEditor>>(null)
  const latestOnEdit = useRef(onEdit)
  latestOnEdit.current = onEdit
  useLayoutEffect(() => {
    editor.current = editors.createEditor(parent.current!, text, edited => latestOnEdit.current(edited), purpose)
    return editor.current.destroy
  }, [])
  useLayoutEffect(() => editor.current!.show(text, invalid), [text, invalid])
  return <div class="cx-editor" ref={parent} />
}
