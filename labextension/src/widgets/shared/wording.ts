export const formatCount = (count: number) => count.toLocaleString('en-US')

/** Such as "1 record" or "1,200 records". */
export const counted = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`

export const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1)

/** Such as "a, b, and c". */
export const listed = (items: string[]) => new Intl.ListFormat('en').format(items)
