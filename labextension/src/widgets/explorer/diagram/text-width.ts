const context = document.createElement('canvas').getContext('2d')

/** How wide text is in the theme's font. `style` is as in CSS, such as `600 13px`. */
export function textWidth(text: string, style: string): number {
  if (!context) return text.length * 8
  const family = getComputedStyle(document.body).getPropertyValue('--jp-ui-font-family') || 'system-ui, sans-serif'
  context.font = `${style} ${family}`
  // Digits are drawn equally wide, which a canvas cannot be told.
  return Math.ceil(context.measureText(text.replace(/\d/g, '0')).width) + 2
}
