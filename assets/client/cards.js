// The grid of figures, tables and notes.

import { arrange, el, helpButton, icon, menu, setText } from "marketscope/dom"
import { legendEntries, legendItem } from "marketscope/legend"
import { Plot, scalesOf } from "marketscope/plot"
import { actionButton } from "marketscope/sidebar"

const FORMATS = { png: "PNG picture", svg: "SVG drawing", pdf: "PDF drawing", csv: "CSV data" }

export class Grid {
  constructor(app) {
    this.app = app
    this.node = el(".grid")
    this.cards = new Map()
  }

  show(updates) {
    const before = this.cards
    this.cards = new Map()
    for (const { key, card } of updates) {
      const kept = before.get(key)
      const fits = kept && (!card || card.kind === kept.spec.kind)
      this.cards.set(key, fits ? kept : new Card(this.app, card))
    }
    for (const [key, card] of before) if (this.cards.get(key) !== card) card.plot?.remove()
    arrange(this.node, [...this.cards.values()].map((card) => card.node))
    for (const { key, card, layers } of updates) this.cards.get(key).update(card, layers)
  }

  restyle() {
    for (const card of this.cards.values()) card.plot?.restyle()
  }
}

class Card {
  constructor(app, spec) {
    Object.assign(this, { app, spec, drawn: {} })
    this.title = el("h2")
    this.help = el("p.help")
    this.caption = el("p.caption")
    this.body = el(".body")
    this.legend = el("ul.legend")
    this.buttons = el(".buttons")
    this.error = el("p.failure", { role: "alert" })
    this.bar = el("progress", { max: 1, hidden: true, "aria-label": "Progress" })
    this.switch = el("button.small", { hidden: true, onclick: () => this.switchJob() })
    this.unzoom = el("button.small", { hidden: true, onclick: () => this.plot.resetZoom() }, "Reset zoom")
    this.why = helpButton(spec.title, this.help)
    const formats = { Figure: Object.keys(FORMATS), Table: ["csv"] }[spec.kind]
    const entries = formats?.map((format) => [FORMATS[format], () => this.download(format)])
    const downloads = entries && menu(`Download: ${spec.title}`, icon("download"), entries)
    const header = el("header", {}, this.title, this.unzoom, this.switch, this.why, downloads)
    const parts = [header, this.help, this.caption, this.error, this.body, this.legend, this.buttons, this.bar]
    this.node = el(`section.card.${spec.kind.toLowerCase()}`, { "data-card": spec.key }, parts)
  }

  download(format) {
    this.app.link.send("download", { card: this.spec.key, format, zoom: this.plot?.zoomed && this.plot.zoom() })
  }

  switchJob() {
    this.app.link.send("job", { card: this.spec.key, on: this.spec.job.state === "idle" })
  }

  // Replaces the children of `parent`, unless they were last made from the same `data`.
  redraw(parent, data, children) {
    const signature = JSON.stringify(data)
    if (this.drawn[parent.className] !== signature) parent.replaceChildren(...children())
    this.drawn[parent.className] = signature
  }

  update(spec, layers) {
    if (spec) this.describe((this.spec = spec))
    if (!layers) return
    if (this.plot?.scales !== scalesOf(this.spec)) {
      const old = this.plot
      old?.remove()
      this.plot = new Plot(this.app, this.spec, (zoomed) => (this.unzoom.hidden = !zoomed))
      this.plot.layers = old?.layers ?? []
      this.body.replaceChildren(this.plot.node)
    }
    if (spec) this.plot.node.setAttribute("aria-label", `${spec.title}. ${spec.caption} ${spec.help}`)
    this.plot.update(this.spec, layers)
    const entries = legendEntries(this.plot.layers)
    this.redraw(this.legend, entries, () => entries.map(legendItem))
  }

  describe(spec) {
    const { job, buttons } = spec
    this.node.style.setProperty("--width", spec.width)
    this.node.style.setProperty("--stretch", spec.stretch)
    Object.assign(this.node.dataset, { rows: spec.rows, tone: spec.tone ?? "", job: job?.state ?? "" })
    setText(this.title, spec.title)
    setText(this.caption, `${spec.caption} ${spec.hint}`.trim())
    setText(this.help, spec.help + (spec.kind === "Figure" && spec.x.visible ? " Drag a box to zoom." : ""))
    setText(this.error, job?.error ?? "")
    this.why.hidden = !spec.help
    this.bar.hidden = job?.state !== "running"
    this.bar.value = job?.done ?? 0
    this.switch.hidden = !["running", "idle"].includes(job?.state)
    this.switch.classList.toggle("primary", job?.state === "idle")
    setText(this.switch, job?.state === "idle" ? "Compute" : "Stop")
    this.redraw(this.buttons, buttons, () => buttons.map((button) => actionButton(button, this.app.link)))
    if (spec.kind === "Table") this.redraw(this.body, [spec.columns, spec.cells, spec.highlight], () => [table(spec)])
    if (spec.kind === "Note") this.redraw(this.body, spec.html ?? spec.text, () => paragraphs(spec))
    if (spec.kind !== "Figure") this.body.tabIndex = 0
  }
}

function table({ columns, cells, highlight }) {
  const row = (texts, n) => el(highlight.includes(n) ? "tr.highlight" : "tr", {}, texts.map((text) => el("td", {}, text)))
  const head = el("thead", {}, el("tr", {}, columns.map((column) => el("th", {}, column))))
  return el("table", {}, head, el("tbody", {}, cells.map(row)))
}

function paragraphs({ html, text }) {
  if (html == null) return text.split("\n").filter(Boolean).map((line) => el("p", {}, line))
  // The server made this from Markdown, with every tag in the source escaped.
  return Object.assign(el("div"), { innerHTML: html }).childNodes
}
