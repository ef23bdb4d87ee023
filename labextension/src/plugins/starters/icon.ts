const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="-1 -1 26 26">
  <path d="M8 12c5 0 3-6.5 8-6.5M8 12c5 0 3 6.5 8 6.5" fill="none" stroke="#8a8a8a" stroke-width="1.5"/>
  <rect x="1" y="8.5" width="7" height="7" rx="1.5" fill="#f37726"/>
  <rect x="16" y="2" width="7" height="7" rx="1.5" fill="#2196f3"/>
  <rect x="16" y="15" width="7" height="7" rx="1.5" fill="#2196f3"/>
</svg>`

/** A source that branches to two steps. Notebook cards take an image, so its colours must suit both themes. */
export const FLOW_ICON_URL = `data:image/svg+xml,${encodeURIComponent(SVG)}`
