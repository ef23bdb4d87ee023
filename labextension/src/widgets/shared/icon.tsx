// Drawn, because fonts differ in which symbols they have.
const STROKES = {
  success: 'M3 8.5l3.5 3.5L13 4.5',
  ignored: 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM4.2 11.8l7.6-7.6',
  errors: 'M4 4l8 8M12 4l-8 8',
  dropped: 'M2.5 3.5H6a4 4 0 014 4v6M6.5 10l3.5 3.5 3.5-3.5',
  logs: 'M3 4h10M3 8h10M3 12h6',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  clock: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3l2 1.5',
  first: 'M4 4v8M12 4L8 8l4 4',
  previous: 'M10 4L6 8l4 4',
  next: 'M6 4l4 4-4 4',
  last: 'M12 4v8M4 4l4 4-4 4',
  open: 'M4 6l4 4 4-4',
  ascending: 'M8 13V3M4.5 6.5L8 3l3.5 3.5',
  descending: 'M8 3v10M4.5 9.5L8 13l3.5-3.5',
  follow: 'M8 14s4.5-4.2 4.5-7.5a4.5 4.5 0 00-9 0C3.5 9.8 8 14 8 14zM8 6.4v.2',
  again: 'M13 8a5 5 0 11-1.6-3.7M12 1.8v3h-3',
  debug: 'M5 6.5a3 3 0 016 0V10a3 3 0 01-6 0zM2 8.5h3M11 8.5h3M3 3.5l2.2 2M13 3.5l-2.2 2M3 13.5l2.3-2M13 13.5l-2.3-2',
  columns: 'M2.5 3.5h11v9h-11zM6.2 3.5v9M9.8 3.5v9',
  rows: 'M2.5 3.5h11v9h-11zM2.5 6.5h11M2.5 9.5h11',
  plus: 'M3.5 8h9M8 3.5v9',
  minus: 'M3.5 8h9',
  close: 'M4 4l8 8M12 4l-8 8',
}

export type IconName = keyof typeof STROKES

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="cx-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  )
}

interface IconButtonProps {
  icon: IconName
  label: string
  disabled?: boolean
  onClick: () => void
}

// A natively disabled button would drop the keyboard's focus on reaching the last page.
export function IconButton({ icon, label, disabled = false, onClick }: IconButtonProps) {
  return (
    <button
      class="cx-icon-button"
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      onClick={() => disabled || onClick()}
    >
      <Icon name={icon} />
    </button>
  )
}
