// Brings to life the page that celigo_nb/display/templates/lesson.html lays out.
import { render } from 'preact'
import type { Lesson } from '../../generated/lesson'
import { provideEditors } from '../../widgets/shared/editor'
import * as editors from '../../widgets/shared/editors'
import { Runner } from '../worker/client'
import { Cell } from './cell'
import { type Chapter, Contents } from './contents'

const { cells, data, kit } = JSON.parse(document.getElementById('lesson.data')!.textContent) as Lesson
for (const cell of cells) cell.live.feeds = data[cell.data]
const runner = kit && new Runner(kit)
const header = document.getElementById('lesson.contents')!

const liveIn = (article: Element) =>
  [...article.querySelectorAll<HTMLElement>('[data-cell]')].map(box => ({ box, cell: cells[Number(box.dataset.cell)] }))

const chapters: Chapter[] = [...document.querySelectorAll('article')].map(article => ({
  article,
  title: article.getAttribute('aria-label')!,
  exercises: liveIn(article).flatMap(({ cell }) => (cell.live.exercise ? cell.id : [])),
}))
const started = new Set<Chapter>()

/** The element that the address names. A link to a heading that is not there leads to its notebook. */
function addressed(): HTMLElement | null {
  try {
    const id = decodeURIComponent(location.hash.slice(1))
    return document.getElementById(id) ?? document.getElementById(id.split('/')[0])
  } catch {
    return null
  }
}

/** Shows one notebook at a time. Its editors are made when it is first shown. */
function show(target: HTMLElement | null): void {
  const shown = chapters.find(({ article }) => article.contains(target)) ?? chapters[0]
  for (const { article } of chapters) article.hidden = article !== shown.article
  document.title = shown.title
  render(<Contents chapters={chapters} shown={shown} />, header)
  if (started.has(shown)) return
  started.add(shown)
  for (const { box, cell } of liveIn(shown.article)) {
    box.replaceChildren()
    render(<Cell cell={cell} runner={runner!} />, box)
  }
}

provideEditors(editors)
header.className = 'cx'
show(addressed())

addEventListener('hashchange', () => {
  const target = addressed()
  show(target)
  if (!target) return
  target.tabIndex = -1
  target.focus({ preventScroll: true })
  if (target.matches('article')) scrollTo(0, 0)
  else target.scrollIntoView()
})
