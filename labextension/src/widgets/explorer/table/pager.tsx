import { IconButton } from '../controls/icon-button'
import { capitalized, figure } from '../controls/wording'

interface Props {
  unit: 'rows' | 'columns'
  offset: number
  size: number
  total: number
  onTurn: (offset: number) => void
}

export function Pager({ unit, offset, size, total, onTurn }: Props) {
  const last = Math.max(0, Math.ceil(total / size) - 1) * size
  const [atStart, atEnd] = [offset <= 0, offset >= last]
  const range = `${figure(offset + 1)}–${figure(Math.min(offset + size, total))}`
  return (
    <span class="cx-pager" role="group" aria-label={capitalized(unit)}>
      <IconButton icon="first" label={`First ${unit}`} disabled={atStart} onClick={() => onTurn(0)} />
      <IconButton icon="previous" label={`Previous ${unit}`} disabled={atStart} onClick={() => onTurn(offset - size)} />
      <span aria-live="polite">{`${capitalized(unit)} ${range} of ${figure(total)}`}</span>
      <IconButton icon="next" label={`Next ${unit}`} disabled={atEnd} onClick={() => onTurn(offset + size)} />
      <IconButton icon="last" label={`Last ${unit}`} disabled={atEnd} onClick={() => onTurn(last)} />
    </span>
  )
}
