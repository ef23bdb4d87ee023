export { compileTemplate as default } from '../templates/compile'
