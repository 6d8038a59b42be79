// What the pointer does on a plot, besides Bokeh's zoom: tips, taps, hovering and dragging rules.

import { el } from "marketscope/dom"

const REACH = 10 // pixels

export function watchPointer(plot) {
  const tip = el(".tip", { hidden: true })
  plot.node.append(tip)
  let pressed = null
  let dragged = null

  function locate(event) {
    const box = plot.node.getBoundingClientRect()
    const [sx, sy] = [event.clientX - box.left, event.clientY - box.top]
    const { x_scale: x, y_scale: y, bbox } = plot.view.frame
    const near = (rule, at) => Math.abs(rule.vertical ? x.compute(at) - sx : y.compute(at) - sy) < REACH
    const distance = (row) => Math.hypot(x.compute(row.x) - sx, y.compute(row.y) - sy)
    const tipped = (plot.rows.scatter ?? []).filter((row) => row.tip && distance(row) < REACH + row.size / 2)
    return {
      sx,
      sy,
      point: [x.invert(sx), y.invert(sy)],
      inside: bbox.contains(sx, sy),
      rule: plot.layers.find((layer) => layer.drags && layer.at.some((at) => near(layer, at))),
      tip: tipped.sort((a, b) => distance(a) - distance(b))[0]?.tip,
    }
  }

  const on = (type, handle) =>
    plot.node.addEventListener(type, (event) => plot.model && handle(event, locate(event)), { capture: true })

  on("pointerdown", (event, at) => {
    pressed = at
    if (!(dragged = at.inside && at.rule)) return
    event.stopPropagation()
    plot.node.setPointerCapture(event.pointerId)
  })
  on("pointermove", (event, at) => {
    if (dragged && at.inside) {
      plot.app.link.send("set", { path: dragged.drags, value: at.point[dragged.vertical ? 0 : 1], dragged: true })
    } else if (!event.buttons) {
      plot.tell("hover", at.inside ? at.point : null)
    }
    const tappable = at.inside && plot.figure.listens.includes("tap")
    const grip = (dragged || at.rule)?.vertical ? "ew-resize" : "ns-resize"
    plot.node.style.cursor = dragged || (at.inside && at.rule) ? grip : tappable ? "crosshair" : ""
    tip.hidden = !at.tip
    if (!at.tip) return
    tip.textContent = at.tip
    tip.style.left = `${Math.max(0, Math.min(at.sx + 12, plot.node.clientWidth - tip.offsetWidth))}px`
    tip.style.top = `${at.sy + 14}px`
  })
  on("pointerup", (_, at) => {
    const still = pressed && Math.hypot(at.sx - pressed.sx, at.sy - pressed.sy) < 5
    if (still && at.inside && !dragged) plot.tell("tap", at.point)
    pressed = dragged = null
  })
  on("dblclick", () => plot.zoomed && plot.resetZoom())
  plot.node.addEventListener("pointerleave", () => {
    tip.hidden = true
    plot.tell("hover", null)
  })
}
