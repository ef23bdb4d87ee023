import { useLayoutEffect } from 'preact/hooks'
import { type Channel, useAnswer } from '../../shared/kernel'
import { Expression } from '../controls/expression'
import type { Followed, Questions, Way } from '../protocol'
import { Timeline } from './timeline'

/** As in celigo_nb/masking.py. */
const MASK = '******'

interface Props {
  channel: Channel<Questions>
  followed: Followed
  /** Tells the diagram what to light up. */
  onWay: (way: Way | undefined) => void
  onFollow: (record: Followed) => void
}

/** The record being followed: why it ended as it did, and each stage that it met. */
export function WayPanel({ channel, followed, onWay, onFollow }: Props) {
  const { answer, error, waiting } = useAnswer(channel, 'way', followed)
  const way = answer && 'lines' in answer ? answer : undefined
  useLayoutEffect(() => {
    onWay(way)
    return () => onWay(undefined)
  }, [way])

  return (
    <section class="cx-way" aria-label="Way of the record" aria-busy={waiting}>
      {way ? (
        <>
          <Why channel={channel} followed={followed} />
          <Timeline channel={channel} lines={way.lines} />
          <Expression python={(way.expression.includes(MASK) && way.expressionByRow) || way.expression} />
        </>
      ) : answer && 'near' in answer && 'key' in followed ? (
        <p class="cx-bar" role="alert">
          <span>{`No record has the trace key "${followed.key}".${answer.near.length ? ' Near it:' : ''}`}</span>
          {answer.near.map((key, near) => (
            <button class="cx-link" onClick={() => onFollow({ key: followed.key, near })}>
              {key}
            </button>
          ))}
        </p>
      ) : (
        <p class="cx-quiet">{error ?? 'Loading…'}</p>
      )}
    </section>
  )
}

function Why({ channel, followed }: Pick<Props, 'channel' | 'followed'>) {
  const { answer, error } = useAnswer(channel, 'why', followed)
  return (
    <p class={`cx-why ${answer ? '' : 'cx-quiet'}`} role="status" aria-label="Why" tabIndex={0}>
      {answer?.text ?? error ?? 'Working out why…'}
    </p>
  )
}
