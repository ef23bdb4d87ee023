import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { Opening } from '../../generated/debugger'
import { Icon } from '../shared/icon'

/** The stages that call a script, and what opens the explorer's one debug view. */
export const DebugContext = createContext<{ slots: number[]; open: (opening: Opening) => void }>({
  slots: [],
  open() {},
})

interface Props {
  slot: number
  opening: Opening
  /** For a screen reader, where the button is one of many. */
  label?: string
}

/** Opens the debug view, if the stage has a script to look into. */
export function DebugButton({ slot, opening, label }: Props) {
  const { slots, open } = useContext(DebugContext)
  if (!slots.includes(slot)) return null
  return (
    <button
      class="cx-link cx-small cx-debug-button"
      aria-label={label}
      title="Show the values on each line of the script"
      onClick={() => open(opening)}
    >
      <Icon name="debug" /> Debug
    </button>
  )
}
