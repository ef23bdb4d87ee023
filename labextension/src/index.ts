import { cellLanguages } from './cell-languages/plugin'

export default [cellLanguages]
