// Turns a figure's layers into the columns of the plot's five sources (see blank_plot.py).

const NO_VALUE = 255
const CLEAR = "#00000000"
const DASHES = { solid: [], dashed: [6, 4], dotted: [2, 3], dashdot: [7, 3, 2, 3] }

export const SOURCES_OF = {
  Image: ["image_rgba"],
  Area: ["patches"],
  Line: ["multi_line"],
  Rule: ["multi_line"],
  Points: ["scatter"],
  Arrows: ["scatter"],
  Text: ["text"],
  Inset: ["patches", "multi_line", "scatter", "text"],
}

// These are placed in pixels, so they are laid out again when the axes move.
export const followsAxes = (layer) => ["Rule", "Arrows", "Inset"].includes(layer.kind)

// `look` has the theme's `shade`, `scale` and `fontSize`; `frame` has the axes' `x` and `y` scales.
export function rowsOf(source, layers, look, frame) {
  return layers
    .filter((layer) => SOURCES_OF[layer.kind].includes(source))
    .flatMap((layer) => (layer.kind === "Inset" ? placed(layer, look, frame) : [layer]))
    .filter((layer) => SOURCES_OF[layer.kind].includes(source))
    .flatMap((layer) => {
      const shared = { color: look.shade(layer.color), alpha: layer.alpha }
      return ROWS[layer.kind](layer, look, frame).map((row) => Object.assign(row, shared))
    })
}

function placed(inset, look, { x, y, width, height }) {
  const radius = (inset.size * Math.min(width, height)) / 2
  const [centreX, centreY] = [x.compute(inset.x), y.compute(inset.y)]
  // Markers grow with the plot, as the outline does, and not with the type.
  const growth = Math.min(1.6, Math.max(0.7, Math.min(width, height) / (inset.size > 0.3 ? 220 : 480)))
  return inset.layers.map((layer) => ({
    ...layer,
    size: layer.kind === "Points" ? (layer.size * growth) / look.scale : layer.size,
    x: Float64Array.from(layer.x, (along) => x.invert(centreX + along * radius)),
    y: Float64Array.from(layer.y, (up) => y.invert(centreY - up * radius)),
  }))
}

const eachPoint = (layer, row) => Array.from(layer.x, (x, n) => ({ x, y: layer.y[n], ...row(n) }))
const stroke = (layer, look) => ({
  width: layer.width * look.scale,
  dash: DASHES[layer.dash].map((length) => Math.round(length * look.scale)),
})

const ROWS = {
  Image: (layer, look) => [
    { image: pixels(layer, look), x: layer.x[0], y: layer.y[0], dw: layer.x[1] - layer.x[0], dh: layer.y[1] - layer.y[0] },
  ],
  Area: ({ x, y, hatched, color }, look) =>
    x.length ? [{ x, y, fill: hatched ? CLEAR : look.shade(color), hatch: hatched ? "/" : " " }] : [],
  Line: (layer, look) => (layer.x.length ? [{ x: layer.x, y: layer.y, ...stroke(layer, look) }] : []),
  Rule: (layer, look, frame) =>
    Array.from(layer.at, (at) => {
      const { start, end } = (layer.vertical ? frame.y : frame.x).source_range
      const [x, y] = layer.vertical ? [[at, at], [start, end]] : [[start, end], [at, at]]
      return { x, y, ...stroke(layer, look) }
    }),
  Points: (layer, look) =>
    eachPoint(layer, (n) => ({
      marker: layer.marker,
      size: layer.size * look.scale,
      angle: 0,
      fill: look.shade(layer.filled ? layer.color : "paper"),
      width: Math.min(2, layer.size / 5) * look.scale,
      tip: layer.tips[n],
    })),
  Arrows: (layer, look, { x, y }) =>
    eachPoint(layer, (n) => {
      const across = x.compute(layer.x[n] + layer.dx[n]) - x.compute(layer.x[n])
      const up = y.compute(layer.y[n]) - y.compute(layer.y[n] + layer.dy[n])
      const angle = Math.atan2(up, across) - Math.PI / 2
      return { marker: "triangle_pin", size: layer.size * look.scale, angle, fill: look.shade(layer.color), width: 0 }
    }),
  Text: (layer, look) =>
    eachPoint(layer, () => ({
      text: layer.name,
      align: layer.align,
      baseline: layer.baseline,
      size: `${layer.size * look.fontSize}px`,
      style: layer.bold ? "bold" : "normal",
      fill: layer.boxed ? look.shade("paper") : CLEAR,
    })),
}

function pixels(layer, look) {
  const stops = layer.colors.map((color) => {
    const hex = look.shade(color).slice(1).padEnd(8, "f")
    return [0, 2, 4, 6].map((at) => parseInt(hex.slice(at, at + 2), 16))
  })
  const table = new Uint8Array(4 * 256)
  for (let level = 0; level < NO_VALUE; level++) {
    const along = Math.min(stops.length - 1, layer.limits ? (level / 254) * (stops.length - 1) : level)
    const [low, high, mix] = [stops[Math.floor(along)], stops[Math.ceil(along)], along % 1]
    for (let channel = 0; channel < 4; channel++) {
      table[4 * level + channel] = low[channel] + mix * (high[channel] - low[channel])
    }
  }
  const colors = new Uint32Array(table.buffer)
  const image = new (Bokeh.require("core/util/ndarray").Uint32NDArray)(layer.values.length, layer.shape)
  for (let n = 0; n < image.length; n++) image[n] = colors[layer.values[n]]
  return image
}
