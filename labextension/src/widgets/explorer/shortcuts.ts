const SUPPRESS = 'data-lm-suppress-shortcuts'

/** Keeps keys pressed inside `root` from JupyterLab, where a letter can cut or delete the cell. Saving still works. */
export function suppressShortcuts(root: HTMLElement): void {
  // The notebook binds its keys to `:focus`, which matches before the attribute of any ancestor is seen.
  const mark = ({ target }: Event, suppress: boolean) => {
    for (const element of [root, target as Element]) element.toggleAttribute(SUPPRESS, suppress)
  }
  root.addEventListener('focusin', event => mark(event, true))
  root.addEventListener('keydown', event => mark(event, !((event.ctrlKey || event.metaKey) && event.key === 's')))
  // A click on plain text then leaves the focus here too.
  root.tabIndex = -1
}
