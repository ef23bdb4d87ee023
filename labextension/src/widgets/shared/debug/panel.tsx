// One record inside one hook, as `run.debug`, `run.coverage` and the explorer all show it.
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { DebugModel, HookChoice, Opening } from '../../../generated/debugger'
import { Notice, Tabs } from '../controls'
import { Expression } from '../expression'
import { Icon, IconButton } from '../icon'
import { onEscape } from '../keys'
import { useAnswer } from './ask'
import { Listing, Thrown } from './listing'

/** marimo puts a widget in a shadow root, of which the document knows only the host. */
function focused(root: DocumentOrShadowRoot = document): HTMLElement | null {
  const element = root.activeElement as HTMLElement | null
  return element?.shadowRoot ? focused(element.shadowRoot) : element
}

/** A panel that a click opens. It takes the focus, and gives it back on closing. */
export function useDebugPanel() {
  const [opened, setOpened] = useState<{ opening: Opening; opener: HTMLElement | null } | null>(null)
  const open = (opening: Opening) => setOpened({ opening, opener: focused() })

  function close() {
    opened?.opener?.focus()
    setOpened(null)
  }
  return { open, panel: opened && <DebugPanel key={opened} opening={opened.opening} onClose={close} /> }
}

export function DebugPanel({ opening, onClose }: { opening: Opening; onClose?: () => void }) {
  const [question, setQuestion] = useState(opening)
  const { answer, answered, error, waiting } = useAnswer('opened', question)
  const model = answer?.model
  const root = useRef<HTMLElement>(null)
  const takeFocus = () => root.current!.focus({ preventScroll: true })

  useLayoutEffect(() => {
    if (!onClose) return
    takeFocus()
    root.current!.scrollIntoView({ block: 'nearest' })
  }, [!model])

  function openCulprit() {
    // The button goes, and would take the focus with it.
    takeFocus()
    setQuestion({ ...question, culprit: true })
  }

  return (
    <section
      class="cx-debug"
      aria-label="Debug"
      aria-busy={waiting}
      tabIndex={-1}
      ref={root}
      onKeyDown={onClose && onEscape(true, onClose)}
    >
      <div class="cx-bar cx-shaded cx-debug-head">
        {model ? <Title model={model} /> : <span role="status">{error ?? 'Replaying the hook…'}</span>}
        {onClose && (
          <span class="cx-end">
            <IconButton icon="close" label="Close the debug view" onClick={onClose} />
          </span>
        )}
      </div>
      {answer && model && (
        <>
          {model.hooks.length > 1 && (
            <Hooks model={model} onChoose={hook => setQuestion({ ...question, hook, culprit: false })} />
          )}
          {model.remarks.map(remark => (
            <Notice tone="warning">{remark}</Notice>
          ))}
          <Failure model={model} onCulprit={openCulprit} />
          {model.lines.length > 0 && <Listing key={JSON.stringify(answered)} model={model} />}
          {answer.expression && <Expression python={answer.expression} />}
        </>
      )}
    </section>
  )
}

function Title({ model: { key, hook, script, function: name, page } }: { model: DebugModel }) {
  return (
    <>
      <span>
        Record <b>{key}</b> in <b>{`${hook.step} › ${hook.stage}`}</b>
      </span>
      {hook.failed && <span class="cx-badge cx-error">failed</span>}
      <span class="cx-quiet cx-small">{`${script}.${name}, page ${page}`}</span>
    </>
  )
}

/** The other calls that the record was given to. */
function Hooks({ model: { hook, hooks }, onChoose }: { model: DebugModel; onChoose: (hook: HookChoice) => void }) {
  const sameStage = (one: HookChoice, other: HookChoice) => one.step === other.step && one.stage === other.stage
  const tabs = hooks.map(each => ({
    value: each,
    content: (
      <span class={each.failed ? 'cx-error' : undefined}>
        {each.failed && <Icon name="errors" />} {`${each.step} › ${each.stage}`}
        {hooks.some(other => other !== each && sameStage(each, other)) && ` (${each.index + 1})`}
      </span>
    ),
  }))
  const chosen = hooks.find(each => sameStage(each, hook) && each.index === hook.index)!
  return <Tabs label="Hooks" look="underlined" tabs={tabs} chosen={chosen} onChoose={onChoose} />
}

/** A throw that its line does not explain: it has none, or another record was in hand. */
function Failure({ model: { error, key }, onCulprit }: { model: DebugModel; onCulprit: () => void }) {
  if (!error) return null
  if (error.key !== null && error.key !== key)
    return (
      <Notice tone="error" icon="errors">
        {`The hook threw on record ${error.key}, which failed this one's page. `}
        <button class="cx-link" onClick={onCulprit}>{`Debug record ${error.key}`}</button>
      </Notice>
    )
  if (error.line !== null) return null
  return (
    <Notice tone="error" icon="errors">
      <Thrown error={error} />
    </Notice>
  )
}
