/** The cell that `%celigo_stub` writes, by hook. `scripts/hook-stubs.mjs` generates the module. */
export const STUBS: Record<string, string>
