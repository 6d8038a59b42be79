// The controls of the page in view. Each is built once, and afterwards only its value changes.

import { arrange, el, helpButton, setText, subscripted } from "marketscope/dom"
import { sliders } from "marketscope/sliders"

export function actionButton(spec, link) {
  const onclick = () => link.send("act", { action: spec.action, value: spec.value })
  const attributes = { title: spec.help || null, disabled: !spec.enabled, onclick }
  return el(spec.primary ? "button.primary" : "button", attributes, spec.label)
}

function input(tag, attributes, spec, set, property = "value") {
  const onchange = () => set(spec.path, node[property])
  const node = el(tag, { ...attributes, "data-path": spec.path, "aria-label": spec.label, onchange })
  return { node, body: [node], update: (next) => (node[property] = next.value) }
}

const BUILDERS = {
  Sliders: sliders,
  Text: (spec, set) => input("input.text", {}, spec, set),
  Flag(spec, set) {
    const { node, update } = input("input", { type: "checkbox" }, spec, set, "checked")
    return { before: node, update }
  },
  Menu(spec, set, { link }) {
    const act = (_, value) => link.send("act", { action: spec.action, value })
    const control = input("select", {}, spec, spec.path ? set : act)
    control.node.append(...spec.options.map(([value, text]) => el("option", { value }, text)))
    return control
  },
  Upload(spec, _, app) {
    const picker = app.filePicker(spec.action, spec.limit, spec.accept, (done) =>
      setText(words, done < 1 ? `Sending… ${Math.round(100 * done)}%` : prompt),
    )
    const prompt = "Choose a file, or drop it here"
    const words = el("span", {}, prompt)
    picker.setAttribute("aria-label", spec.label)
    return { body: [el(".drop", {}, words, picker)] }
  },
}

// What can't change without building the control anew.
const shape = ({ value, marks, note, rows, ...rest }) =>
  JSON.stringify([rest, rows?.map((row) => row.entry), rest.kind === "Button" && value])

export class Sidebar {
  constructor(app) {
    this.app = app
    this.node = el(".groups")
    this.groups = new Map()
    this.controls = new Map()
  }

  show(groups) {
    const before = this.controls
    this.controls = new Map()
    const nodes = groups.map((group) => {
      const controls = group.controls.map((spec) => {
        const key = group.title + shape(spec)
        const control = before.get(key) ?? this.build(spec)
        this.controls.set(key, control)
        if (JSON.stringify(control.spec) !== JSON.stringify(spec)) control.stale = true
        control.spec = spec
        return control.node
      })
      const node = this.group(group)
      arrange(node.lastChild, controls)
      return node
    })
    arrange(this.node, nodes)
  }

  // Shows the server's values, except in a control whose latest change it has yet to see.
  settle() {
    for (const control of this.controls.values()) {
      if (!control.stale || control.edited > this.app.link.seen) continue
      control.stale = false
      control.update?.(control.spec)
      if (control.note) setText(control.note, control.spec.note ?? "")
    }
  }

  group({ title, folded }) {
    const key = `${this.app.page}/${title}`
    if (!this.groups.has(key)) {
      this.groups.set(key, el("details.group", { open: !folded }, el("summary", {}, title), el(".controls")))
    }
    return this.groups.get(key)
  }

  build(spec) {
    if (spec.kind === "Button") return { node: actionButton(spec, this.app.link) }
    const set = (path, value) => {
      control.edited = this.app.link.send("set", { path, value })
      control.stale = true
    }
    const { body = [], before, extra, update } = BUILDERS[spec.kind](spec, set, this.app)
    const [help, note] = [el("p.help", {}, spec.help), el("p.note")]
    const heading = el(
      ".heading",
      {},
      el("label", { title: spec.help || null }, before, subscripted(spec.label)),
      spec.restarts && el("span.tag", { title: "A change starts the run again" }, "restarts"),
      extra,
      spec.help && helpButton(spec.label, help),
    )
    const control = { node: el(".control", {}, heading, spec.help && help, body, note), update, note }
    return control
  }
}
