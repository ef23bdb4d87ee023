import { ShortList } from '../shared/controls'
import { counted } from '../shared/wording'
import type { Draft, Group, Result } from './protocol'

interface Props {
  draft: Draft
  result: Result
  onShow: (group: Group) => void
}

export function Overlaps({ draft, result, onShow }: Props) {
  const items = result.overlaps.flatMap(({ keys, records }) => {
    const [first, second] = keys.map(key => draft.branches.find(each => each.key === key))
    if (!first || !second) return []
    return (
      <li>
        <b>{first.name}</b> and <b>{second.name}</b> overlap on{' '}
        <button class="cx-link" onClick={() => onShow(keys)}>
          {counted(records, 'record')}
        </button>
        <span class="cx-quiet">: {draft.allMatching ? 'each gets a copy' : 'the earlier branch wins'}</span>
      </li>
    )
  })
  if (!items.length) return null
  return (
    <div class="cx-section">
      <ShortList label="Overlaps" most={3} items={items} />
    </div>
  )
}
