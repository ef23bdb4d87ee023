import { useRef, useState } from 'preact/hooks'
import type { Branch, Proposal } from '../../generated/routing'
import { Expression } from '../shared/expression'
import { counted } from '../shared/wording'
import { useAsk } from './ask'

interface Props {
  /** Python that gives this lab. */
  lab: string
  basis: string
  onTake: (branches: Branch[]) => void
}

interface Search {
  basis: string
  proposal?: Proposal
  error?: string
}

/** Proposes conditions from the examples, and takes them only when asked. A new `basis` hides the proposal. */
export function Learn({ lab, basis, onTake }: Props) {
  const ask = useAsk()
  const [latest, setLatest] = useState<Search | null>(null)
  const button = useRef<HTMLButtonElement>(null)
  const search = latest?.basis === basis ? latest : null
  const proposal = search?.proposal
  const searching = search !== null && !proposal && !search.error

  function learn() {
    if (searching) return
    setLatest({ basis })
    ask('learn', {}).then(
      found => setLatest({ basis, proposal: found }),
      (error: Error) => setLatest({ basis, error: error.message }),
    )
  }

  function close(taken?: Branch[]) {
    // The button that was pressed goes, and would take the focus with it.
    button.current?.focus()
    setLatest(null)
    if (taken) onTake(taken)
  }

  return (
    <>
      <div class="cx-bar">
        <button ref={button} class="cx-button" aria-disabled={searching} onClick={learn}>
          Learn
        </button>
        <span class={search?.error ? 'cx-error' : proposal ? undefined : 'cx-quiet'} role="status" aria-label="Learned">
          {search?.error ??
            proposal?.summary ??
            (searching ? 'Searching…' : 'Proposes conditions that fit the examples.')}
        </span>
      </div>
      {proposal && (
        <div class="cx-shaded cx-proposal">
          <ul aria-label="Proposed branches">
            {proposal.proposed.map(({ name, condition }, at) => (
              <li>
                <b>{name}</b>
                {condition ? <code>{condition}</code> : <span class="cx-quiet">no condition</span>}
                <span>{counted(proposal.records[at], 'record')}</span>
              </li>
            ))}
          </ul>
          {proposal.notes.map(note => (
            <p>{note}</p>
          ))}
          <Expression python={`${lab}.set_branches(${lab}.learn())`} />
          <div class="cx-bar">
            <button class="cx-button cx-primary" onClick={() => close(proposal.proposed)}>
              Use these conditions
            </button>
            <button class="cx-button" onClick={() => close()}>
              Dismiss
            </button>
          </div>
        </div>
      )}
    </>
  )
}
