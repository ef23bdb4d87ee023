// The anywidget module of `profile(data)`.
import { Notice } from '../shared/controls'
import { Icon } from '../shared/icon'
import { defineWidget, KernelNotice } from '../shared/widget'
import { counted } from '../shared/wording'
import { useAnswer } from './ask'
import { Traps } from './traps'
import { Tree } from './tree'

export default defineWidget(Profile)

function Profile() {
  const { answer: outline, error } = useAnswer('outline', {})
  return (
    <>
      <KernelNotice />
      {error && <Notice tone="error">{error}</Notice>}
      {outline && (
        <>
          <div class="cx-bar cx-profile-head">
            <b class="cx-title">{counted(outline.records, 'record')}</b>
            <span class="cx-quiet">{counted(outline.paths.length, 'path')}</span>
            <span class={`cx-badge ${outline.traps.length > 0 ? 'cx-warning' : 'cx-good'}`}>
              <Icon name={outline.traps.length > 0 ? 'warning' : 'success'} />
              {outline.traps.length > 0 ? counted(outline.traps.length, 'trap') : 'no traps'}
            </span>
          </div>
          {outline.traps.length > 0 && <Traps traps={outline.traps} />}
          {outline.paths.length > 0 && <Tree paths={outline.paths} />}
          {outline.notes.map(note => (
            <p class="cx-section cx-quiet cx-small">{note}</p>
          ))}
        </>
      )}
    </>
  )
}
