// The explorer's anywidget module.
import type { Model } from '../shared/kernel'
import { mount } from '../shared/mount'
import type { Questions, Traits } from './protocol'
import { Explorer } from './run/explorer'

export default {
  render: ({ model, el }: { model: Model<Traits>; el: HTMLElement }) =>
    mount<Questions>(model, el, channel => <Explorer model={model} channel={channel} />),
}
