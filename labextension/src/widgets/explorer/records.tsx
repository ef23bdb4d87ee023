// The anywidget module of a `Records`: the explorer's table, alone.
import type { RecordsTraits } from '../../generated/explorer'
import { Notice } from '../shared/controls'
import { type Model, useTrait } from '../shared/kernel'
import { defineWidget, KernelNotice } from '../shared/widget'
import { counted } from '../shared/wording'
import { StageTable } from './stage-table'

export default defineWidget(Records)

function Records({ model }: { model: Model<RecordsTraits> }) {
  const { title, remark, count, slot, tab } = useTrait(model, 'about')
  return (
    <section aria-label={`Records ${title}`}>
      <p class="cx-section cx-records-title">
        <b>{counted(count, 'record')}</b> {title}
      </p>
      {remark && <Notice tone="warning">{remark}</Notice>}
      <KernelNotice />
      <StageTable slot={slot} tab={tab} group={null} expected={count} />
    </section>
  )
}
