// One Bokeh plot, made once and then kept in step with a figure.

import { el } from "marketscope/dom"
import { watchPointer } from "marketscope/pointer"
import { quickenPlot } from "marketscope/quicken"
import { SOURCES_OF, followsAxes, rowsOf } from "marketscope/sources"

const ALL_SOURCES = [...new Set(Object.values(SOURCES_OF).flat())]
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b)
let plotsMade = 0

export const scalesOf = (figure) => [figure.x, figure.y].map((axis) => (axis.log ? "log" : "linear")).join("-")

export class Plot {
  constructor(app, figure, onZoom) {
    Object.assign(this, { app, figure, onZoom, layers: [], rows: {}, stale: new Set(), zoomed: false })
    this.scales = scalesOf(figure)
    this.node = el(".plot", { role: "img" })
    // A plot that is scrolled out of sight is neither built nor painted.
    this.observer = new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).isIntersecting
      if (this.inSight) this.mounting ??= this.mount()
      this.fill()
    })
    this.observer.observe(this.node)
  }

  async mount() {
    // Bokeh finds views by id, so each copy needs ids of its own.
    const blank = JSON.stringify(this.app.setup.plots[this.scales]).replace(/"p(\d+)"/g, `"c${++plotsMade}-$1"`)
    const views = await Bokeh.embed.embed_item(JSON.parse(blank), this.node)
    this.view = [...views][0]
    if (this.removed) return this.remove()
    const plot = (this.model = this.view.model)
    if (matchMedia("(pointer: coarse)").matches) plot.toolbar.tools[0].active = false
    for (const range of [plot.x_range, plot.y_range]) range.change.connect(() => this.axesMoved(!this.placing))
    for (const size of ["inner_width", "inner_height"]) plot.properties[size].change.connect(() => this.axesMoved())
    quickenPlot(this.view)
    watchPointer(this)
    this.restyle()
    this.placeAxes()
  }

  remove() {
    this.removed = true
    this.observer.disconnect()
    if (!this.view) return
    const document = this.view.model.document
    document.clear()
    Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1)
    this.view = this.model = null
  }

  // A number in place of a layer stands for the one that had that position.
  update(figure, layers) {
    const [before, old] = [this.figure, this.layers]
    this.figure = figure
    this.layers = layers.map((layer) => (typeof layer === "number" ? old[layer] : layer))
    for (const layer of this.layers) if (!old.includes(layer)) this.spoil(layer)
    for (const layer of old) if (!this.layers.includes(layer)) this.spoil(layer)
    if (!this.model) return
    if (!same([before.x, before.y], [figure.x, figure.y])) {
      const relabelled = before.x.label !== figure.x.label || before.y.label !== figure.y.label
      if (relabelled) this.setZoomed(false)
      this.styleAxes()
      if (!this.zoomed || figure.listens.includes("zoom")) this.placeAxes()
    }
    this.fill()
  }

  spoil(layer) {
    for (const source of SOURCES_OF[layer.kind]) this.stale.add(source)
  }

  fill() {
    if (!this.model || !this.inSight) return
    const { x_scale: x, y_scale: y, bbox } = this.view.frame
    const frame = { x, y, width: bbox.width, height: bbox.height }
    for (const { data_source: source } of this.model.renderers) {
      if (!this.stale.delete(source.name)) continue
      const rows = (this.rows[source.name] = rowsOf(source.name, this.layers, this.app.look, frame))
      if (!rows.length && !source.get_length()) continue
      const columns = source.columns().map((column) => [column, rows.map((row) => row[column])])
      source.setv({ data: Object.fromEntries(columns) }, { check_eq: false, sync: false })
    }
  }

  axesMoved(byViewer = false) {
    this.layers.filter(followsAxes).forEach((layer) => this.spoil(layer))
    queueMicrotask(() => this.fill())
    if (!byViewer) return
    this.setZoomed(true)
    clearTimeout(this.zoomTimer)
    this.zoomTimer = setTimeout(() => this.model && this.tell("zoom", this.zoom()), 200)
  }

  zoom() {
    const { x_range: x, y_range: y } = this.model
    return [x.start, x.end, y.start, y.end]
  }

  setZoomed(zoomed) {
    this.zoomed = zoomed
    this.onZoom(zoomed)
  }

  resetZoom() {
    this.setZoomed(false)
    this.placeAxes()
    this.tell("zoom", null)
  }

  tell(action, value) {
    if (this.figure.listens.includes(action)) this.app.link.send("act", { action, value, card: this.figure.key })
  }

  placeAxes() {
    this.placing = true
    for (const along of ["x", "y"]) {
      const [start, end] = this.figure[along].limits
      this.model[`${along}_range`].setv({ start, end })
    }
    this.placing = false
  }

  restyle() {
    if (!this.model) return
    this.styleAxes()
    this.stale = new Set(ALL_SOURCES)
    this.fill()
  }

  styleAxes() {
    const { shade, fontSize } = this.app.look
    const grids = this.model.center
    ;[this.model.below[0], this.model.left[0]].forEach((axis, n) => {
      const spec = this.figure[n ? "y" : "x"]
      const free = (grids[n].freeTicker ??= axis.ticker)
      free.desired_num_ticks = 5
      axis.formatter.setv(spec.log ? { min_exponent: 3 } : { power_limit_high: 7, power_limit_low: -4 })
      if (!same(grids[n].ticks, spec.ticks)) {
        const fixed = spec.ticks && new (Bokeh.Models.get("FixedTicker"))({ ticks: spec.ticks.map(([at]) => at) })
        axis.setv({ ticker: fixed || free, major_label_overrides: new Map(spec.ticks ?? []) })
        grids[n].ticks = spec.ticks
      }
      axis.setv({
        visible: spec.visible,
        axis_label: spec.label.replaceAll("$$", "$ $"), // $$ would start a formula
        axis_line_color: shade("faint"),
        major_tick_line_color: shade("faint"),
        axis_label_text_color: shade("muted"),
        major_label_text_color: shade("muted"),
        axis_label_text_font_size: `${fontSize}px`,
        major_label_text_font_size: `${0.92 * fontSize}px`,
      })
      grids[n].setv({ visible: spec.visible, grid_line_color: shade("grid"), level: "image" })
    })
  }
}
