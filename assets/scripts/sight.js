// Tells the server which frame has been painted, which cards are in view, and if the tab is hidden.

// In a notebook, Panel sends Python's own changes back to it. A late echo of a layout replaces its
// parts there with copies that no longer react. So drop them, as Bokeh's server connection does.
function dropEchoes(doc) {
  const { create_json_patch } = Object.getPrototypeOf(doc)
  doc.create_json_patch = (events) => create_json_patch.call(doc, events.filter((each) => each.sync))
}

export function render({ model, view }) {
  dropEchoes(view.model.document)
  // A notebook drops messages that travel with one from a part just removed. So each tells all,
  // and the last is repeated.
  let [known, repeat] = [{ cards: {} }, null]
  const tell = (news) => {
    model.send_msg((known = { ...known, ...news }))
    clearTimeout(repeat)
    repeat = setTimeout(() => model.send_msg(known), 700)
  }
  const painted = () => requestAnimationFrame(() => tell({ painted: model.frame }))
  const visible = () => tell({ visible: !document.hidden })
  const keyOf = (card) => [...card.classList].find((name) => name.startsWith("card-"))?.slice(5)
  const inView = new IntersectionObserver(
    (seen) => tell({ cards: { ...known.cards, ...Object.fromEntries(seen.map((each) => [keyOf(each.target), each.isIntersecting])) } }),
    { rootMargin: "0px 0px -30px" },
  )
  model.on("frame", painted)
  document.addEventListener("visibilitychange", visible)
  model.on("remove", () => (inView.disconnect(), clearTimeout(repeat), document.removeEventListener("visibilitychange", visible)))

  const grid = view.el.getRootNode().querySelector(".grid").shadowRoot
  const watch = () => grid.querySelectorAll(".card").forEach((card) => inView.observe(card))
  new MutationObserver(watch).observe(grid, { childList: true })
  watch()
  visible()
  painted()
}
