import { cellLanguages } from './cell-languages/plugin'
import { insertCell } from './insert-cell'
import { insertStub } from './starters/insert-stub'
import { newNotebook } from './starters/new-notebook'
import { staticView } from './static-view'
import { underlineMistakes } from './underlines/plugin'

export default [cellLanguages, underlineMistakes, staticView, insertCell, newNotebook, insertStub]
