// The routing lab's anywidget module.
import { type Channel, type Model, useAnswer, useTrait } from '../shared/kernel'
import { KernelNotice, mount } from '../shared/mount'
import { Lab } from './lab'
import type { Questions, Traits } from './protocol'

function Opening({ model, channel }: { model: Model<Traits>; channel: Channel<Questions> }) {
  const { answer, answered, error } = useAnswer(channel, 'open', { revision: useTrait(model, 'revision') })
  return (
    <section class="cx-lab" aria-label="Routing lab">
      <KernelNotice channel={channel} />
      {answer ? (
        <Lab key={JSON.stringify(answered)} channel={channel} opened={answer} />
      ) : (
        <p class="cx-section cx-quiet">{error ?? 'Opening the routing lab…'}</p>
      )}
    </section>
  )
}

export default {
  render: ({ model, el }: { model: Model<Traits>; el: HTMLElement }) =>
    mount<Questions>(model, el, channel => <Opening model={model} channel={channel} />),
}
