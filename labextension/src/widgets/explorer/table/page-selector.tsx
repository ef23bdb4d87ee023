const MAX_LISTED = 200

interface Props {
  pages: [first: number, last: number]
  page: number | null
  onChoose: (page: number | null) => void
}

/** Narrows a table to one of the pages that the platform would have cut. */
export function PageSelector({ pages: [first, last], page, onChoose }: Props) {
  const field = {
    'aria-label': 'Platform page',
    title: 'The pages that the platform cuts, each one call of a hook',
    value: page ?? '',
    onChange: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      onChoose(value === '' ? null : Math.max(first, Math.min(last, Math.trunc(Number(value))))),
  }
  if (last - first >= MAX_LISTED) {
    return <input {...field} type="number" min={first} max={last} placeholder={`Page ${first}–${last}`} />
  }
  return (
    <select {...field}>
      <option value="">All pages</option>
      {Array.from({ length: last - first + 1 }, (_, index) => (
        <option value={first + index}>Page {first + index}</option>
      ))}
    </select>
  )
}
