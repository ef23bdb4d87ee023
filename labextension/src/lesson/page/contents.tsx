// A course's contents, and the learner's progress.
import { useState } from 'preact/hooks'
import { Notice } from '../../widgets/shared/controls'
import { Icon } from '../../widgets/shared/icon'
import { counted } from '../../widgets/shared/wording'
import { answerTo, isStorageRefused, useAnswers } from './answers'

export interface Chapter {
  article: HTMLElement
  title: string
  /** The ids of its exercises. */
  exercises: string[]
}

const countSolved = (ids: string[]) => ids.filter(id => answerTo(id).solved).length

export function Contents({ chapters, shown }: { chapters: Chapter[]; shown: Chapter }) {
  useAnswers()
  // On a narrow screen the list stands above the text, so it is folded away until it is asked for.
  const [open, setOpen] = useState(false)
  const exercises = chapters.flatMap(chapter => chapter.exercises)
  const solved = countSolved(exercises)
  return (
    <>
      {exercises.length > 0 && (
        <p class="lesson-progress">
          <progress value={solved} max={exercises.length} aria-label="Progress" />
          {`${solved} of ${counted(exercises.length, 'exercise')} done`}
        </p>
      )}
      {isStorageRefused() && (
        <Notice tone="warning">This browser keeps nothing for this page, so a reload will lose your answers.</Notice>
      )}
      {chapters.length > 1 && (
        <nav aria-label="Contents">
          <button class="cx-button" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Icon name={open ? 'open' : 'next'} /> Contents
          </button>
          <ul onClick={() => setOpen(false)}>
            {chapters.map(chapter => (
              <Entry chapter={chapter} current={chapter === shown} />
            ))}
          </ul>
        </nav>
      )}
    </>
  )
}

function Entry({ chapter: { article, title, exercises }, current }: { chapter: Chapter; current: boolean }) {
  const solved = countSolved(exercises)
  const complete = solved === exercises.length
  return (
    <li>
      <a href={`#${encodeURIComponent(article.id)}`} aria-current={current && 'page'}>
        {title}
        {exercises.length > 0 && (
          <span class={`cx-badge ${complete ? 'cx-good' : ''}`} title="Exercises done">
            {complete && <Icon name="success" />}
            {` ${solved} of ${exercises.length}`}
          </span>
        )}
      </a>
    </li>
  )
}
