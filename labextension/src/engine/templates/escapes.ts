import { stringify } from '../pipeline/json'

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' }

export const escapeMarkup = (text: string) => text.replace(/[&<>"']/g, character => ENTITIES[character])
export const escapeJson = (text: string) => stringify(text).slice(1, -1)
export const escapeUrl = (text: string) => encodeURIComponent(text.toWellFormed())
export const quoteSql = (text: string) => `'${text.replaceAll("'", "''")}'`
