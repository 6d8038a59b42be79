// A figure's legend, as text that wraps and can be read aloud.

import { cssColor, el, svg } from "marketscope/dom"

const DASHES = { solid: "", dashed: "5 3", dotted: "2 2.5", dashdot: "6 2 2 2" }
const MARKERS = {
  circle: "M5.5 6a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  square: "M6 2h8v8H6z",
  diamond: "M10 1l4 5-4 5-4-5z",
  triangle: "M10 1.5l5 9H5z",
  star: "M10 .5l1.5 3.9 4.1.2-3.2 2.6 1.1 4L10 9l-3.5 2.2 1.1-4L4.4 4.6l4.1-.2z",
  x: "M6 2l8 8M14 2l-8 8",
  cross: "M10 1v10M5 6h10",
}

// Plain data, so that the legend is only built again when it differs.
export function legendEntries(layers) {
  const entries = new Map()
  for (const layer of layers.filter((each) => each.legend)) {
    const { kind, name, color, alpha, dash, width, marker, filled, hatched, colors, limits } = layer
    if (kind === "Image" && !limits) {
      layer.labels.forEach((name, n) => entries.set(name, { kind: "Area", name, color: colors[n], alpha: 1 }))
    } else if (!entries.has(name)) {
      entries.set(name, { kind, name, color, alpha, dash, width, marker, filled, hatched, colors, limits })
    }
  }
  return [...entries.values()].filter((entry) => entry.name)
}

export function legendItem(entry) {
  if (entry.kind === "Image") {
    const [low, high] = entry.limits.map((limit) => String(+limit.toPrecision(3)))
    const ramp = el("i.ramp", { style: `background: linear-gradient(90deg, ${entry.colors.map(cssColor)})` })
    return el("li", {}, `${entry.name}: ${low}`, ramp, high)
  }
  return el("li", {}, svg("svg", { viewBox: "0 0 20 12", "aria-hidden": true }, swatch(entry)), entry.name)
}

function swatch({ kind, color, alpha, dash, width, marker, filled, hatched }) {
  const paint = cssColor(color)
  const path = (d, style) => svg("path", { d, style })
  if (kind === "Area" && hatched) return path("M2 11L9 1M7 11l7-10M12 11l7-10", `stroke: ${paint}; stroke-width: 1.2`)
  if (kind === "Area") return path("M2 1h16v10H2z", `fill: ${paint}; opacity: ${Math.max(alpha, 0.3)}`)
  if (kind === "Arrows") return path("M6 2l9 4-9 4z", `fill: ${paint}`)
  if (kind === "Points") {
    return path(MARKERS[marker], `stroke: ${paint}; stroke-width: 1.4; fill: ${filled ? paint : "none"}`)
  }
  return path("M1 6h18", `stroke: ${paint}; stroke-width: ${width + 0.3}; stroke-dasharray: ${DASHES[dash] || "none"}`)
}
