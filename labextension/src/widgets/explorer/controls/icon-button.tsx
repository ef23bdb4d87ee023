import { Icon, type IconName } from './icon'

interface Props {
  icon: IconName
  label: string
  disabled?: boolean
  onClick: () => void
}

// A natively disabled button would drop the keyboard's focus on reaching the last page.
export function IconButton({ icon, label, disabled = false, onClick }: Props) {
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
