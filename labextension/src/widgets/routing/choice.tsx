interface Props {
  label: string
  options: [string, string]
  /** Whether the second option is the chosen one. */
  second: boolean
  onChoose: (second: boolean) => void
}

export function Choice({ label, options, second, onChoose }: Props) {
  return (
    <span class="cx-choice" role="group" aria-label={label}>
      {options.map((option, index) => (
        <button aria-pressed={second === (index === 1)} onClick={() => onChoose(index === 1)}>
          {option}
        </button>
      ))}
    </span>
  )
}
