import { type Channel, type Model, useTrait } from '../../shared/kernel'
import type { Questions, Traits } from '../protocol'
import { FlowOutline } from './flow-outline'
import { Header } from './header'
import { RunView } from './run-view'

export function Explorer({ model, channel }: { model: Model<Traits>; channel: Channel<Questions> }) {
  const overview = useTrait(model, 'overview')
  const stale = useTrait(model, 'stale')
  return (
    <section aria-label={`${overview.status ? 'Run of' : 'Flow'} ${overview.flow}`}>
      <Header overview={overview} stale={stale} />
      {overview.status ? <RunView channel={channel} overview={overview} /> : <FlowOutline overview={overview} />}
    </section>
  )
}
