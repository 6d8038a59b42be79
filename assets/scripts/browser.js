// What Python can't do from the server: see shell/browser.py.

export function render({ model }) {
  look(model)
  keys(model)
  places(model)
  connection(model)
}

// A browser remembers its own choice of light or dark, and of the size of type.
function look(model) {
  const theme = localStorage.getItem("marketscope.theme")
  model.dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  model.large = localStorage.getItem("marketscope.large") === "true"
  model.touch = matchMedia("(pointer: coarse)").matches
  const apply = () => {
    model.type_scale = (model.large ? 1.3 : 1) * (innerWidth >= 1800 && innerHeight >= 900 ? 1.2 : 1)
    const style = { fontSize: `${14 * model.type_scale}px`, colorScheme: model.dark ? "dark" : "light" }
    Object.assign(document.documentElement.style, style)
  }
  model.on("dark", () => (localStorage.setItem("marketscope.theme", model.dark ? "dark" : "light"), apply()))
  model.on("large", () => (localStorage.setItem("marketscope.large", model.large), apply()))
  addEventListener("resize", apply)
  apply()
}

function keys(model) {
  let tabbed = false // Space presses a control only if the keyboard has led there
  let last = {}
  addEventListener("pointerdown", () => (tabbed = false), true)
  const press = (event) => {
    const [target] = event.composedPath()
    tabbed ||= event.key === "Tab"
    const typing = target.matches("input[type=text], textarea")
    const pressing = event.key === " " && tabbed && target.matches("button, a, summary, select, input")
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return
    if (!/^([ a-z1-9]|Escape)$/i.test(event.key)) return
    if (event.key !== "Escape") event.preventDefault() // or a menu would jump to that letter
    const key = event.key === " " ? "P" : event.key.toUpperCase()
    if (event.type === "keydown") model.send_msg({ key })
  }
  for (const type of ["keydown", "keyup"]) addEventListener(type, press, true)

  // The second half of a double tap must not hit a button that has taken the first one's place.
  const click = (event) => {
    const [target] = event.composedPath()
    const again = event.timeStamp - last.time < 600 && Math.hypot(event.x - last.x, event.y - last.y) < 30
    if (event.detail && again && !last.target.isConnected) return event.stopPropagation()
    last = { target, time: event.timeStamp, x: event.x, y: event.y }
  }
  addEventListener("click", click, true)
}

function places(model) {
  let [shown, timer] = [{}, null]
  // Browsers limit how often the address may change, so a drag changes it three times a second.
  const write = () => {
    clearTimeout(timer)
    timer = null
    if (shown.query !== location.search) history.replaceState(null, "", shown.query)
  }
  const follow = () => {
    const place = model.place
    if (!place.query) return
    if (shown.query && place.entry !== shown.entry) (write(), history.pushState(null, "", place.query))
    ;[shown, document.title] = [place, place.title]
    timer ??= setTimeout(write, 300)
  }
  model.on("place", follow)
  addEventListener("popstate", () => {
    shown = { ...shown, query: location.search }
    model.send_msg({ back: location.search })
  })
  addEventListener("beforeunload", () => shown.query && write())
  model.address = location.origin + location.pathname
  follow()
}

function connection(model) {
  const kept = JSON.parse(sessionStorage.getItem("marketscope.memento"))
  const [arrival] = performance.getEntriesByType("navigation")
  if (kept && arrival.type === "reload") model.send_msg(kept)
  let [heard, reconnected, probing] = [Date.now(), false, false]
  addEventListener("beforeunload", (event) => {
    sessionStorage.setItem("marketscope.memento", JSON.stringify({ memento: model.memento, reconnected }))
    if (model.memento.uploads?.length && !reconnected) event.preventDefault()
  })

  // A network that drops closes no socket, so only silence tells of it.
  const lost = () => Date.now() - heard > 6500
  const notice = document.getElementById("lost")
  model.on("beat", () => ([heard, notice.hidden] = [Date.now(), true]))
  setInterval(async () => {
    notice.hidden = !lost()
    if (!lost() || probing) return
    probing = true
    const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(3000) }
    const reply = await fetch(document.querySelector("script[src]").src, options).catch(() => null)
    if (reply?.ok) await new Promise((done) => setTimeout(done, 2500)) // the old socket may yet revive
    reconnected = Boolean(reply?.ok) && lost()
    if (reconnected) location.reload()
    else probing = false
  }, 500)
}
