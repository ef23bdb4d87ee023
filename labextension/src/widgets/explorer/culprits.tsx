import { useAnswer } from './ask'

/** Names the records that failed the pages of an error group. It asks once the group shows, since that runs the hook. */
export function Culprits({ group }: { group: number }) {
  const { answer } = useAnswer('culprits', {})
  const found = answer?.groups.find(each => each.group === group)
  return found ? <b class="cx-culprits">{found.text}</b> : null
}
