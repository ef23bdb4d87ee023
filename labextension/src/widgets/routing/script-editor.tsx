interface Props {
  name: string
  code: string
  problem: string | null
  onEdit: (code: string) => void
}

const MAX_ROWS = 18

function keepIndentation(event: KeyboardEvent, { value, selectionStart }: HTMLTextAreaElement) {
  if (event.key !== 'Enter' || event.isComposing) return
  event.preventDefault()
  const line = value.slice(0, selectionStart).split('\n').pop()!
  document.execCommand('insertText', false, `\n${/^\s*/.exec(line)![0]}${/[{[(]$/.test(line) ? '  ' : ''}`)
}

export function ScriptEditor({ name, code, problem, onEdit }: Props) {
  return (
    <div class="cx-section cx-script">
      <span class="cx-caption">script {name}</span>
      <textarea
        aria-label="Script"
        aria-invalid={problem !== null}
        rows={Math.min(code.split('\n').length, MAX_ROWS)}
        wrap="off"
        spellcheck={false}
        autocapitalize="off"
        value={code}
        onInput={event => onEdit(event.currentTarget.value)}
        onKeyDown={event => keepIndentation(event, event.currentTarget)}
      />
      <div role="status" aria-label="Script problem">
        {problem && <pre class="cx-error">{problem}</pre>}
      </div>
    </div>
  )
}
