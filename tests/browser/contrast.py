"""Measures contrast as WCAG does, from the colours that the browser computes."""

MEASURE = """async root => {
  const fading = root.getAnimations({ subtree: true }).filter(each => each instanceof CSSTransition)
  await Promise.allSettled(fading.map(each => each.finished))
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
  const paint = (colour, opacity = 1) => {
    pen.globalAlpha = opacity
    pen.fillStyle = colour
    pen.fillRect(0, 0, 1, 1)
  }
  const luminance = () => {
    const linear = value => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(value => linear(value / 255))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const faint = new Set()
  let measured = 0
  for (const element of root.querySelectorAll('*')) {
    const text = [...element.childNodes].map(node => (node.nodeType === Node.TEXT_NODE ? node.data : '')).join('')
    if (!text.trim() || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue
    if (element.closest('[aria-disabled=true], :disabled, [aria-busy=true]')) continue
    const styles = []
    for (let each = element; each; each = each.parentElement) styles.unshift(getComputedStyle(each))
    let opacity = 1
    paint('white')
    for (const style of styles) paint(style.backgroundColor, (opacity *= style.opacity))
    const behind = luminance()
    paint(element instanceof SVGElement ? styles.at(-1).fill : styles.at(-1).color, opacity)
    const ratio = Math.max(luminance() / behind, behind / luminance())
    measured += 1
    if (ratio < 4.5) faint.add(`${ratio.toFixed(2)} ${element.getAttribute('class')} ${text.trim().slice(0, 20)}`)
  }
  return { faint: [...faint], measured }
}"""


def faint_in(element):
    """The texts within an element whose contrast is under 4.5:1. Disabled controls are exempt."""
    found = element.evaluate(MEASURE)
    assert found["measured"]
    return found["faint"]
