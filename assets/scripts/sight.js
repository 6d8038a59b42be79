// Tells the server which frame has been painted, which cards are in view, and if the tab is hidden.

export function render({ model, view }) {
  const painted = () => requestAnimationFrame(() => model.send_msg({ painted: model.frame }))
  const visible = () => model.send_msg({ visible: !document.hidden })
  const keyOf = (card) => [...card.classList].find((name) => name.startsWith("card-"))?.slice(5)
  const inView = new IntersectionObserver(
    (seen) => model.send_msg({ cards: Object.fromEntries(seen.map((each) => [keyOf(each.target), each.isIntersecting])) }),
    { rootMargin: "0px 0px -30px" },
  )
  model.on("frame", painted)
  document.addEventListener("visibilitychange", visible)
  model.on("remove", () => (inView.disconnect(), document.removeEventListener("visibilitychange", visible)))

  const grid = view.el.getRootNode().querySelector(".grid").shadowRoot
  const watch = () => grid.querySelectorAll(".card").forEach((card) => inView.observe(card))
  new MutationObserver(watch).observe(grid, { childList: true })
  watch()
  visible()
  painted()
}
