import { cellLanguages } from './cell-languages/plugin'
import { insertCell } from './insert-cell'
import { insertStub } from './starters/insert-stub'
import { newNotebook } from './starters/new-notebook'
import { staticView } from './static-view'

export default [cellLanguages, staticView, insertCell, newNotebook, insertStub]
