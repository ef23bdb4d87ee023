declare module 'handlebars/dist/cjs/handlebars' {
  export { default } from 'handlebars'
}
