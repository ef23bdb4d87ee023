export { decodeHTMLStrict as default } from 'entities/decode'
