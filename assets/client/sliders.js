// A number's control: a slider and a box to type in, for each market or class.

import { cssColor, el } from "marketscope/dom"

const shown = (value, whole) => (whole ? String(value) : isFinite(value) ? String(+value.toPrecision(4)) : "∞")

// The slider's own scale: the value, its logarithm, or one over it.
function scaleOf(spec) {
  if (spec.reciprocal) return { to: (v) => 1 / v, from: (s) => s, step: 0.001 }
  if (spec.log) {
    const from = (s) => Number((10 ** s).toPrecision(2))
    return { to: Math.log10, from: spec.whole ? (s) => Math.round(from(s)) : from, step: 0.01 }
  }
  const fine = 10 ** Math.floor(Math.log10((spec.range[1] - spec.range[0]) / 100))
  return { to: (v) => v, from: (s) => s, step: spec.step ?? (spec.whole ? 1 : fine) }
}

function sliderRow(spec, row, set) {
  const scale = scaleOf(spec)
  const [min, max] = spec.range.map(scale.to).sort((a, b) => a - b).map((end) => +end.toPrecision(12))
  const entry = row.entry ? `_${row.entry}` : ""
  const path = spec.path + entry
  const sliderPath = spec.reciprocal ? spec.path.replace(/[^.]+$/, spec.reciprocal) + entry : path
  const label = row.entry ? `${spec.label}, ${row.each} ${row.entry}` : spec.label
  const symbol = spec.label.split(" ").at(-1)

  const box = (target, name) =>
    el("input.number", {
      "data-path": target,
      "aria-label": name,
      autocomplete: "off",
      onchange: (event) => set(target, event.target.value),
      oninput: (event) => (event.target.typing = true),
      onblur: (event) => (event.target.typing = false),
      onkeydown: (event) => event.key === "Enter" && (event.target.typing = false),
    })
  const main = box(sliderPath, spec.reciprocal ? `One over ${label}` : label)
  const direct = spec.reciprocal && box(path, label)
  const slider = el("input", {
    type: "range",
    min,
    max,
    step: scale.step,
    "data-path": sliderPath,
    "aria-label": main.getAttribute("aria-label"),
    oninput: () => {
      const value = scale.from(slider.valueAsNumber)
      main.value = shown(value, spec.whole)
      fill()
      set(sliderPath, value)
    },
  })
  const percent = (position) => `${(100 * (position - min)) / (max - min)}%`
  const fill = () => slider.style.setProperty("--filled", percent(slider.valueAsNumber))
  const marks = el(".marks")
  const node = el(
    ".row",
    { style: row.color && `--tint: ${cssColor(row.color)}` },
    row.entry && el("span.chip", { title: `${row.each} ${row.entry}`, "data-each": row.each }, row.entry),
    direct && el("span", {}, `1/${symbol}`),
    el(".track", {}, slider, marks),
    main,
    direct && el("label.pair", {}, symbol, direct),
  )

  function update(value, allMarks) {
    const number = spec.reciprocal ? 1 / value : value
    // Rounding leaves several positions for one value; the thumb must not jump back among them.
    if (!node.placed || scale.from(slider.valueAsNumber) !== number) {
      slider.value = Math.min(max, Math.max(min, scale.to(value)))
    }
    node.placed = true
    slider.setAttribute("aria-valuetext", shown(number, spec.whole))
    fill()
    if (!main.typing) main.value = shown(number, spec.whole)
    if (direct && !direct.typing) direct.value = shown(value)
    const inRange = allMarks.filter((mark) => scale.to(mark.value) >= min && scale.to(mark.value) <= max)
    marks.replaceChildren(
      ...inRange.map((mark) =>
        el("i", {
          title: mark.label,
          role: "img",
          "aria-label": mark.label,
          style: `left: ${percent(scale.to(mark.value))}; color: ${cssColor(mark.color)}`,
        }),
      ),
    )
  }
  return { node, update }
}

export function sliders(spec, set) {
  const rows = spec.rows.map((row) => sliderRow(spec, row, set))
  let values = []
  const apart = Boolean(spec.rows[0].entry)
  const split = () => set(spec.path, apart ? values[0] : Array(spec.splits).fill(values[0]))
  return {
    body: rows.map((row) => row.node),
    extra: spec.splits > 1 && el("button.link", { onclick: split }, apart ? "one for all" : "by class"),
    update(next) {
      values = next.rows.map((row) => row.value)
      rows.forEach((row, place) => row.update(values[place], next.marks))
    },
  }
}
