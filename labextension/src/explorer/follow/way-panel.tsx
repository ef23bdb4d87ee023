import { useLayoutEffect } from 'preact/hooks'
import { Expression } from '../controls/expression'
import type { Channel } from '../kernel/channel'
import { useAnswer } from '../kernel/use-answer'
import type { Questions, Way } from '../protocol'
import { Timeline } from './timeline'

interface Props {
  channel: Channel<Questions>
  traceKey: string
  /** Tells the diagram what to light up. */
  onWay: (way: Way | undefined) => void
  onFollow: (key: string) => void
}

/** The record being followed: why it ended as it did, and each stage that it met. */
export function WayPanel({ channel, traceKey, onWay, onFollow }: Props) {
  const { answer, error, waiting } = useAnswer(channel, 'way', { key: traceKey })
  const way = answer && 'lines' in answer ? answer : undefined
  useLayoutEffect(() => {
    onWay(way)
    return () => onWay(undefined)
  }, [way])

  return (
    <section class="cx-way" aria-label="Way of the record" aria-busy={waiting}>
      {way ? (
        <>
          <Why channel={channel} traceKey={traceKey} />
          <Timeline channel={channel} lines={way.lines} />
          <Expression python={way.expression} />
        </>
      ) : answer && 'near' in answer ? (
        <p class="cx-bar" role="alert">
          <span>{`No record has the trace key "${traceKey}".${answer.near.length ? ' Near it:' : ''}`}</span>
          {answer.near.map(key => (
            <button class="cx-link" onClick={() => onFollow(key)}>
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

function Why({ channel, traceKey }: Pick<Props, 'channel' | 'traceKey'>) {
  const { answer, error } = useAnswer(channel, 'why', { key: traceKey })
  return (
    <p class={`cx-why ${answer ? '' : 'cx-quiet'}`} role="status" aria-label="Why" tabIndex={0}>
      {answer?.text ?? error ?? 'Working out why…'}
    </p>
  )
}
