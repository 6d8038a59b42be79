// The frame around every page: header, sidebar, keys, dialogs and the address bar.

import { Grid } from "marketscope/cards"
import { el, icon, iconButton, menu, setText } from "marketscope/dom"
import { typeset } from "marketscope/equations"
import { Link, saveFile } from "marketscope/link"
import { Look } from "marketscope/look"
import { quickenBokeh } from "marketscope/quicken"
import { Sidebar } from "marketscope/sidebar"

// command: [label, key]
const TRANSPORT = {
  play: ["Play or pause", "p"],
  step: ["Step", "s"],
  fast: ["Fast-forward", "f"],
  restart: ["Restart", "r"],
  seed: ["New seed", "n"],
}
const capitalised = (word) => word[0].toUpperCase() + word.slice(1)

export function render({ model, view }) {
  document.head.append(el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }))
  quickenBokeh()
  const shell = new Shell(model)
  view.model.document.on_event("connection_lost", () => shell.disconnected())
  return shell.root
}

class Shell {
  constructor(model) {
    this.setup = JSON.parse(model.setup)
    this.link = new Link(model, this.setup.mark, (frame) => this.show(frame))
    this.keys = {}
    this.grid = new Grid(this)
    this.sidebar = new Sidebar(this)
    this.notices = el(".notices")
    this.dialog = el("dialog", { onclick: (event) => event.target === this.dialog && this.dialog.close() })
    this.root = el(".shell", {}, this.header(), this.aside(), this.main(), this.notices, this.dialog)
    this.root.shell = this
    this.look = new Look(this.root, this.setup.palettes, () => this.grid.restyle())
    this.look.apply()
    for (const old of document.querySelectorAll("link[rel=icon]")) old.href = this.setup.logo
    addEventListener("keydown", (event) => this.press(event))
    this.root.addEventListener("pointerdown", ({ target }) => {
      for (const open of this.root.querySelectorAll(".menu[open]")) open.open = open.contains(target)
    })
    document.addEventListener("visibilitychange", () => this.tellVisibility())
    if (document.hidden) this.tellVisibility()
  }

  tellVisibility() {
    this.link.post({ type: "visible", value: !document.hidden })
  }

  keyed(name, label, key, run) {
    this.keys[key] = run
    return iconButton(name, `${label} (${key.toUpperCase()})`, run)
  }

  header() {
    this.tabs = this.setup.pages.map((page, n) => {
      const onclick = (this.keys[n + 1] = () => this.link.send("set", { path: "page", value: page }))
      return el("button", { "data-page": page, title: `${capitalised(page)} (${n + 1})`, onclick }, capitalised(page))
    })
    const picker = this.filePicker("scenario", this.setup.scenarioLimit, ".toml,.txt")
    picker.hidden = true
    const share = menu("Share and save", [icon("download"), el("span", {}, "Share")], [
      ["Link to this scenario", () => this.showText("Link to this scenario", this.address())],
      ["Python for these numbers", () => this.link.send("script")],
      ["Save scenario file", () => this.link.send("save")],
      ["Load scenario file", () => picker.click()],
    ])
    const equations = this.keyed("equations", "Equations", "e", () => this.link.send("equations"))
    equations.append(el("span", {}, "Equations"))
    return el(
      "header.top",
      {},
      el("h1", { title: `Version ${this.setup.version}` }, el("img", { src: this.setup.logo, alt: "" }), "Marketscope"),
      el("nav", { "aria-label": "Pages" }, this.tabs),
      el(
        ".tools",
        {},
        equations,
        share,
        picker,
        this.keyed("large", "Large type", "l", () => this.look.toggleLarge()),
        this.keyed("theme", "Light or dark", "d", () => this.look.toggleTheme()),
      ),
    )
  }

  aside() {
    this.transport = {}
    for (const [command, [label, key]] of Object.entries(TRANSPORT)) {
      this.transport[command] = this.keyed(command, label, key, () => this.link.send("transport", { command }))
    }
    this.player = el(".transport", { hidden: true, role: "group", "aria-label": "Run" }, Object.values(this.transport))
    const onchange = () => {
      this.link.send("preset", { name: this.presets.value })
      this.presets.value = ""
    }
    this.presets = el("select.presets", { "aria-label": "Presets", onchange })
    return el("aside", { "aria-label": "Controls" }, this.player, this.presets, this.sidebar.node)
  }

  main() {
    this.headline = el("p.headline")
    this.clock = el("span.clock")
    this.pin = this.keyed("pin", "Pin this run to compare", "c", () => this.link.send("pin"))
    this.pin.append(el("span", {}, "Pin"))
    this.compiling = el(
      ".compiling",
      { hidden: true, role: "status" },
      el("img", { src: this.setup.logo, alt: "" }),
      el("h2", {}, "Compiling the models for this computer"),
      el("p", {}, "This takes a little while, the first time only. The page starts by itself."),
    )
    const status = el(".status", {}, this.headline, this.clock, this.pin)
    return (this.scroller = el("main", {}, status, this.compiling, this.grid.node))
  }

  filePicker(action, limit, accept, onProgress) {
    const onchange = async () => {
      const [file] = picker.files
      if (file?.size > limit) this.notify(`${file.name} is larger than the limit of ${limit / 1e6} MB.`)
      else if (file) await this.link.upload(action, file, onProgress)
      picker.value = ""
    }
    const picker = el("input", { type: "file", accept: accept || null, "data-upload": action, onchange })
    return picker
  }

  press(event) {
    const [target] = event.composedPath()
    const typing = target.matches("input:not([type=range], [type=checkbox], [type=file]), select, textarea")
    if (typing || event.ctrlKey || event.metaKey || event.altKey || this.dialog.open) return
    const spaceIsFree = event.key === " " && !target.matches("button, summary, [type=checkbox], [type=file]")
    const run = this.keys[spaceIsFree ? "p" : event.key.toLowerCase()]
    if (!run) return
    event.preventDefault()
    run()
  }

  show(frame) {
    if ("page" in frame) this.turnTo(frame.page)
    if ("link" in frame) this.remember(frame.link)
    if ("headline" in frame) setText(this.headline, frame.headline)
    if ("clock" in frame) setText(this.clock, frame.clock)
    if ("compiling" in frame) this.compiling.hidden = !frame.compiling
    if ("mode" in frame) {
      this.player.hidden = !frame.mode
      this.player.dataset.mode = frame.mode
      this.transport.play.replaceChildren(icon(frame.mode === "paused" ? "play" : "pause"))
      this.transport.fast.setAttribute("aria-pressed", frame.mode === "fast")
    }
    if ("pinned" in frame) {
      this.pin.setAttribute("aria-pressed", frame.pinned)
      setText(this.pin.lastChild, frame.pinned ? "Unpin" : "Pin")
    }
    if ("groups" in frame) this.sidebar.show(frame.groups)
    this.sidebar.settle()
    if ("cards" in frame) this.grid.show(frame.cards)
    for (const item of frame.outbox) {
      if ("notice" in item) this.notify(item.notice)
      if ("file" in item) saveFile(item.file, item.content)
      if ("script" in item) this.showText("Python for these numbers", item.script)
      if ("equations" in item) typeset(item.equations).then((formulas) => this.open("Equations", formulas))
    }
  }

  turnTo(page) {
    if (page === this.page) return
    this.page = this.root.dataset.page = page
    document.title = `${capitalised(page)} · Marketscope`
    for (const tab of this.tabs) tab.setAttribute("aria-current", tab.dataset.page === page && "page")
    const own = this.setup.presets.filter(([, where]) => where === page)
    const options = own.map(([value, , title]) => el("option", { value }, title))
    this.presets.replaceChildren(el("option", { value: "" }, "Choose a preset…"), ...options)
    this.presets.hidden = !own.length
    this.grid.show([])
    this.scroller.scrollTop = 0
  }

  address() {
    return location.origin + location.pathname + this.query
  }

  // Browsers limit how often the address may change, so a drag changes it three times a second.
  remember(query) {
    this.query = query
    if (this.addressTimer) return
    history.replaceState(null, "", query)
    this.addressTimer = setTimeout(() => {
      this.addressTimer = null
      if (this.query !== query) this.remember(this.query)
    }, 330)
  }

  open(title, ...content) {
    const header = el("header", {}, el("h2", {}, title), iconButton("close", "Close", () => this.dialog.close()))
    this.dialog.replaceChildren(el("div", {}, header, ...content))
    if (!this.dialog.open) this.dialog.showModal()
  }

  showText(title, text) {
    const rows = Math.min(22, text.split("\n").length + Math.floor(text.length / 160))
    const area = el("textarea", { readonly: true, rows, "aria-label": title }, text)
    // The clipboard API is missing over plain HTTP, which is how a classroom connects.
    const onclick = () => (area.select(), document.execCommand("copy") && setText(copy, "Copied"))
    const copy = el("button.primary", { onclick }, "Copy")
    this.open(title, area, copy)
  }

  notify(text, ...extra) {
    const close = iconButton("close", "Dismiss", () => notice.remove())
    const notice = el(".notice", { role: "alert" }, el("span", {}, text), extra, close)
    this.notices.replaceChildren(notice)
    if (!extra.length) setTimeout(() => notice.remove(), 20_000)
  }

  disconnected() {
    const reload = el("button.primary", { onclick: () => location.reload() }, "Reload")
    this.notify("The connection to the server is lost. Reloading brings back this scenario.", reload)
  }
}
