import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Channel } from '../shared/kernel'
import type { Completion, Questions } from './protocol'

interface Props {
  channel: Channel<Questions>
  text: string
  invalid: boolean
  onEdit: (text: string) => void
}

const NONE = -1

/** A condition, with the records' fields and values offered at the cursor. Only a chosen offer changes the text. */
export function ConditionInput({ channel, text, invalid, onEdit }: Props) {
  const id = useId()
  const box = useRef<HTMLTextAreaElement>(null)
  const asked = useRef(0)
  const [offer, setOffer] = useState<(Completion & { before: string }) | null>(null)
  const [active, setActive] = useState(NONE)

  useLayoutEffect(() => {
    const element = box.current!
    // Where the browser cannot size a box by its content.
    if (CSS.supports('field-sizing', 'content') || !element.offsetWidth) return
    element.style.height = '0'
    element.style.height = `${element.scrollHeight + 2}px`
  }, [text])

  function close() {
    asked.current++
    setOffer(null)
    setActive(NONE)
  }

  function suggest() {
    setActive(NONE)
    const { value, selectionStart } = box.current!
    const [turn, before] = [++asked.current, value.slice(0, selectionStart)]
    channel.ask('complete', { before }).then(completion => {
      if (turn !== asked.current) return
      setOffer(completion.options.length ? { ...completion, before } : null)
      setActive(NONE)
    }, close)
  }

  function accept(index: number) {
    const element = box.current!
    const { typed, options, before } = offer!
    const cursor = element.selectionStart
    const start = before.length - typed.length
    // Typing may have gone on since the offer, but only within the word.
    if (!element.value.slice(0, cursor).startsWith(before)) return close()
    const rest = /^["'`]/.test(typed) ? new RegExp(`^[^\\s${typed[0]}]*${typed[0]}`) : /^\w*/
    element.setSelectionRange(start, cursor + (rest.exec(element.value.slice(cursor))?.[0].length ?? 0))
    // Unlike setting the value, this keeps the browser's undo history.
    document.execCommand('insertText', false, options[index][0])
    close()
  }

  function press(event: KeyboardEvent) {
    if (event.isComposing) return
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    const takes = event.key === 'Enter' || (event.key === 'Tab' && !event.shiftKey)
    if (offer && step)
      setActive(((active === NONE && step < 0 ? 0 : active) + step + offer.options.length) % offer.options.length)
    else if (offer && takes && active !== NONE) accept(active)
    else if (event.key === 'Enter' || (offer && event.key === 'Escape')) close()
    else if (event.key === ' ' && event.ctrlKey) suggest()
    else return void (/^(Arrow|Home|End)/.test(event.key) && close())
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <span class="cx-route-rule cx-condition">
      <textarea
        ref={box}
        rows={1}
        aria-label="Condition"
        aria-autocomplete="list"
        aria-invalid={invalid}
        aria-haspopup="listbox"
        aria-controls={id}
        aria-activedescendant={offer && active !== NONE ? `${id}-${active}` : undefined}
        placeholder="no condition: every record matches"
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={event => {
          onEdit(event.currentTarget.value)
          suggest()
        }}
        onFocus={() => text || suggest()}
        onClick={() => text && close()}
        onBlur={close}
        onKeyDown={press}
      />
      {offer && (
        <ul id={id} class="cx-options" role="listbox" aria-label="Completions">
          {offer.options.map(([option, detail], index) => (
            <li
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              onMouseDown={event => {
                event.preventDefault()
                accept(index)
              }}
            >
              <code class="cx-cut">{option}</code>
              <span class="cx-caption">{detail}</span>
            </li>
          ))}
        </ul>
      )}
    </span>
  )
}
