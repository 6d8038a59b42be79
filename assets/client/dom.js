// Building elements. Strings always become text nodes, never markup.

export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".")
  const node = document.createElement(tag || "div")
  if (classes.length) node.className = classes.join(" ")
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value)
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value)
  }
  node.append(...children.flat().filter((child) => child || child === 0))
  return node
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag)
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
  node.append(...children)
  return node
}

const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  step: "M5 5l10 7-10 7zM19 5v14",
  fast: "M3 6l9 6-9 6zM13 6l9 6-9 6z",
  restart: "M4 4v6h6M4.6 10A8 8 0 1 1 5 16",
  seed: "M4 4h16v16H4zM8.5 8.5h.1M15.5 15.5h.1M12 12h.1",
  pin: "M9 3h6v7l3 4H6l3-4zM12 14v7",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  help: "M9 9a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18h.1",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  large: "M2 19L8 5l6 14M4.2 14h7.6M15 19l3.5-8 3.5 8M16.3 16.5h4.4",
  equations: "M18 5H6l7 7-7 7h12",
  close: "M6 6l12 12M18 6L6 18",
}

export const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", class: "icon", "aria-hidden": true }, svg("path", { d: ICONS[name] }))

export const iconButton = (name, label, onclick) =>
  el("button.quiet", { "aria-label": label, title: label, onclick }, icon(name))

// A "?" that shows or hides `sentence`.
export function helpButton(subject, sentence) {
  sentence.hidden = true
  const button = iconButton("help", `Explain: ${subject}`, () => {
    sentence.hidden = !sentence.hidden
    button.setAttribute("aria-expanded", !sentence.hidden)
  })
  button.setAttribute("aria-expanded", false)
  button.classList.add("why")
  return button
}

// A button with a list of [label, action] beneath it.
export function menu(label, face, entries) {
  const close = () => (details.open = false)
  const details = el(
    "details.menu",
    {
      onfocusout: (event) => event.relatedTarget && !details.contains(event.relatedTarget) && close(),
      onkeydown: (event) => event.key === "Escape" && close(),
    },
    el("summary", { "aria-label": label, title: label }, face),
    el(".entries", {}, entries.map(([text, run]) => el("button", { onclick: () => (close(), run()) }, text))),
  )
  return details
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text
}

// Puts `nodes` in `parent` in order, moving as few as it can, since a move drops the focus.
export function arrange(parent, nodes) {
  for (const child of [...parent.children]) if (!nodes.includes(child)) child.remove()
  nodes.forEach((node, place) => {
    if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null)
  })
}

export const cssColor = (color) => (color.startsWith("#") ? color : `var(--${color})`)

// "p_B" with its B set low.
export const subscripted = (words) => words.split(/_([A-Za-z]+)/).map((part, n) => (n % 2 ? el("sub", {}, part) : part))
