import type { CellEdit, Notebook } from '../../generated/routing'

/** plugins/insert-cell.ts answers this event at once. Outside JupyterLab, nothing does. */
const OPEN_CELLS = 'celigo-nb:open-cells'

interface OpenCells {
  notebook: Notebook | null
  /** Makes the edits and gives true, unless the cells have changed since they were read. */
  write: (edits: CellEdit[]) => boolean
  /** Calls back whenever the notebook changes, and gives the function that stops it. */
  watch?: (onChange: () => void) => () => void
}

/** The cells of the notebook that shows `element`, as they are now. */
export function openCells(element: Element | null): OpenCells {
  let opened: OpenCells = { notebook: null, write: () => false }
  const detail = (answer: OpenCells) => (opened = answer)
  element?.dispatchEvent(new CustomEvent(OPEN_CELLS, { detail, bubbles: true }))
  return opened
}
