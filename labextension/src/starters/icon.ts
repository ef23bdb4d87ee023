import { LabIcon } from '@jupyterlab/ui-components'

/** A source that branches to two steps. */
export const flowIcon = new LabIcon({
  name: 'celigo-nb:flow',
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 24 24">
    <path class="jp-icon3" stroke="#616161" stroke-width="1.5" style="fill:none"
      d="M8 12c5 0 3-6.5 8-6.5M8 12c5 0 3 6.5 8 6.5"/>
    <g class="jp-icon-brand1" fill="#1976d2">
      <rect x="1" y="8.5" width="7" height="7" rx="1.5"/>
      <rect x="16" y="2" width="7" height="7" rx="1.5"/>
      <rect x="16" y="15" width="7" height="7" rx="1.5"/>
    </g>
  </svg>`,
})
