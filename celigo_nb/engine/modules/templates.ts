import Handlebars from 'handlebars/dist/cjs/handlebars'
import type { CompileTemplate } from '../pipeline/templates/contract'

const compile: CompileTemplate = (source, place) => {
  const template = Handlebars.compile(source, { noEscape: place !== 'mapping' })
  return root => template(root)
}

export default compile
