import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Branch, BranchResult, Count, Draft, Group, Result } from '../../generated/routing'
import { ShortList } from '../shared/controls'
import { Icon, IconButton } from '../shared/icon'
import { counted, formatCount } from '../shared/wording'
import { useAsk } from './ask'
import { Editor } from '../shared/editor'

interface Props {
  draft: Draft
  result: Result
  records: number
  group: Group
  onEdit: (part: Partial<Draft>) => void
  onShow: (group: Group) => void
}

const NO_BRANCH_ROWS = [
  { kind: 'unrouted', name: 'Unrouted', icon: 'dropped', tone: 'cx-warning', remark: 'dropped with no error or count' },
  { kind: 'failed', name: 'Failed', icon: 'errors', tone: 'cx-error', remark: 'a rule or the script fails on them' },
] as const

export function Branches({ draft, result, records, group, onEdit, onShow }: Props) {
  const ask = useAsk()
  const { branches, byScript } = draft
  const list = useRef<HTMLUListElement>(null)
  const keysUsed = useRef(0)
  // A row that moves, comes or goes would otherwise take the keyboard's focus with it.
  const focusNext = useRef<[position: number, selector: string] | null>(null)
  useLayoutEffect(() => {
    if (!focusNext.current) return
    const [position, selector] = focusNext.current
    focusNext.current = null
    const target = list.current?.children[position]?.querySelector<HTMLElement>(selector)
    target?.focus()
    if (target instanceof HTMLInputElement) target.select()
  })

  function add() {
    const key = Math.max(keysUsed.current, result.nextKey)
    keysUsed.current = key + 1
    let number = branches.length + 1
    while (branches.some(each => each.name === `Branch ${number}`)) number++
    // After a catch-all it would get nothing, and under a script it would shift the indices.
    const position = branches.length - Number(!byScript && !branches.at(-1)!.condition.trim())
    focusNext.current = [position, 'input']
    onEdit({ branches: branches.toSpliced(position, 0, { key, name: `Branch ${number}`, condition: '' }) })
  }

  function move(from: number, to: number) {
    focusNext.current = [to, `[aria-label="Move ${to < from ? 'up' : 'down'}"]`]
    onEdit({ branches: branches.with(from, branches[to]).with(to, branches[from]) })
  }

  function remove(position: number) {
    focusNext.current = [Math.min(position, branches.length - 2), '[aria-label="Remove"]']
    onEdit({ branches: branches.toSpliced(position, 1) })
  }

  /** A count and its share of the records, with a mark where it stood in the run. */
  function meter(own: Group, name: string, { now, inRun }: Count, tone: string) {
    const share = (count: number) => `${(100 * count) / Math.max(records, 1)}%`
    const moved = inRun !== null && inRun !== now
    const isShown = String(group) === String(own)
    return (
      <button class="cx-meter" aria-pressed={isShown} title={`Show the records: ${name}`} onClick={() => onShow(own)}>
        <b class="cx-count">{formatCount(now)}</b>
        <span class={`cx-track ${tone}`}>
          <span class="cx-fill" style={{ width: share(now) }} />
          {moved && <span class="cx-mark" style={{ left: share(inRun) }} />}
        </span>
        <span class="cx-caption">{inRun === null ? 'new' : moved ? `was ${formatCount(inRun)}` : 'as run'}</span>
      </button>
    )
  }

  return (
    <>
      <ul ref={list} aria-label="Branches">
        {branches.map((branch, at) => {
          const found = result.branches.find(each => each.key === branch.key)
          const isLast = at === branches.length - 1
          const edit = (part: Partial<Branch>) => onEdit({ branches: branches.with(at, { ...branch, ...part }) })
          return (
            <li class="cx-route" key={branch.key} aria-label={branch.name}>
              <input
                class="cx-route-name"
                aria-label="Name"
                aria-invalid={Boolean(found?.nameProblem)}
                value={branch.name}
                onInput={event => edit({ name: event.currentTarget.value })}
              />
              {byScript ? (
                <span class="cx-route-rule cx-quiet cx-small">
                  when the script returns <code>[{at}]</code>
                </span>
              ) : (
                <Editor
                  complete={before => ask('complete', { before })}
                  text={branch.condition}
                  invalid={Boolean(found?.problem)}
                  onEdit={condition => edit({ condition })}
                />
              )}
              {found && meter([branch.key], branch.name, found, 'cx-info')}
              <span class="cx-route-tools">
                <IconButton icon="ascending" label="Move up" disabled={at === 0} onClick={() => move(at, at - 1)} />
                <IconButton icon="descending" label="Move down" disabled={isLast} onClick={() => move(at, at + 1)} />
                <IconButton icon="close" label="Remove" disabled={branches.length === 1} onClick={() => remove(at)} />
              </span>
              {found && <Notes found={found} catchAll={!branch.condition.trim()} />}
            </li>
          )
        })}
      </ul>
      <button class="cx-button cx-add" onClick={add}>
        <Icon name="plus" /> Add branch
      </button>
      <ul class="cx-ruled cx-losses" aria-label="Records that no branch takes">
        {NO_BRANCH_ROWS.map(({ kind, name, icon, tone, remark }) => (
          <li class="cx-route" aria-label={name}>
            <span class={`cx-route-name ${result[kind].now ? tone : 'cx-quiet'}`}>
              <Icon name={icon} /> {name}
            </span>
            <span class="cx-route-rule cx-quiet cx-small">{remark}</span>
            {meter(kind, name, result[kind], tone)}
          </li>
        ))}
      </ul>
    </>
  )
}

/** The lines under a branch: where it leads, and what is wrong or surprising about it. */
function Notes({ found, catchAll }: { found: BranchResult; catchAll: boolean }) {
  const { steps, added, problem, nameProblem, remark, matches, now } = found
  const destination = steps.length ? `to ${added ? 'new import ' : ''}${steps.join(' › ')}` : 'no steps: discards'
  const conditionError = problem && `${problem} The counts are from the last good condition.`
  const error = [nameProblem, conditionError].filter(Boolean).join(' ')
  const shadowed =
    !catchAll && matches > now && `${formatCount(matches - now)} more match, but are taken earlier or fail.`
  return (
    <>
      <span class="cx-route-steps cx-caption cx-cut" title={destination}>
        {destination}
      </span>
      <span class="cx-route-note cx-caption" role="status">
        <span class={error ? 'cx-error' : remark ? 'cx-warning' : undefined}>{error || remark || shadowed}</span>
      </span>
    </>
  )
}

export function Overlaps({ draft, result, onShow }: Pick<Props, 'draft' | 'result' | 'onShow'>) {
  const items = result.overlaps.flatMap(([firstKey, secondKey, records]) => {
    const keys = [firstKey, secondKey]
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
      <ShortList label="Overlaps" items={items} />
    </div>
  )
}
