"""JavaScript that reads Bokeh's sources and the screen."""

FIGURES = '[...Bokeh.index.all_views()].filter((view) => view.model.type === "Plot")'
MODELS = "[...Bokeh.documents[0].all_models]"
SLIDERS_IN_SIGHT = """[...Bokeh.index.all_views()]
    .filter((view) => view.model.type === "Slider" && view.el.checkVisibility())
    .map((view) => view.model)"""

# A real tab is hidden as it closes, which stops its jobs on the server. Playwright's is not.
LEAVING = """Object.defineProperty(document, "hidden", {value: true})
    .dispatchEvent(new Event("visibilitychange"))"""

# After 0.3 s with the button down, Bokeh sees a long press and no drag. A busy machine takes that.
NO_LONG_PRESS = "view.canvas_view.ui_event_bus.ui_gestures.constructor.press_threshold = 1e9"

SERIES = """figure.renderers.map(({data_source: {name, data}, glyph}) => {
    const axis = (along) => data[(glyph[along] ?? glyph[`${along}s`])?.field]
    const plain = (column) => Array.from(column ?? [], (x) => ArrayBuffer.isView(x) ? [...x] : x)
    const columns = Object.entries({...data, x: axis("x"), y: axis("y")})
    return [name, Object.fromEntries(columns.map(([key, column]) => [key, plain(column)]))]
})"""

OUT_OF_SIGHT = """(elements) => elements.filter((element) => {
    const {left, top, right, bottom} = element.getBoundingClientRect()
    const at = (x, y) => element.getRootNode().elementFromPoint?.(x, y)
    return ![at(left + 4, top + 4), at(right - 4, bottom - 4)].every((it) => element.contains(it))
}).map((element) => element.innerText)"""

# Each word that a figure paints, with its box on the canvas.
_PAINTED = """((view) => {
    const {ctx} = view.canvas_view.primary, {fillText} = ctx, painted = new Map()
    ctx.fillText = (text, x, y) => {
        const size = ctx.measureText(text), at = (x, y) => ctx.getTransform().transformPoint({x, y})
        const a = at(x - size.actualBoundingBoxLeft, y - size.actualBoundingBoxAscent)
        const b = at(x + size.actualBoundingBoxRight, y + size.actualBoundingBoxDescent)
        const [across, up] = [[a.x, b.x], [a.y, b.y]].map((ends) => ends.sort((p, q) => p - q))
        if (text.trim()) painted.set(`${text} ${across} ${up}`, {text, across, up})
        fillText.call(ctx, text, x, y)
    }
    view.request_repaint()
    return new Promise(function wait(done) {
        if (!painted.size) return setTimeout(wait, 20, done)
        delete ctx.fillText
        done([...painted.values()])
    })
})"""
_TOUCHING = """((words) => {
    const meet = (a, b) => a[0] < b[1] && b[0] < a[1]
    return words.flatMap((a, n) => words.slice(n + 1)
        .filter((b) => meet(a.across, b.across) && meet(a.up, b.up)).map((b) => [a.text, b.text]))
})"""
_TICKS = "((words) => words.filter(({text}) => /^[−0-9.,]+$/.test(text)))"
OVERLAPPING_LABELS = f"{_PAINTED}(view).then({_TOUCHING})"
CROWDED_TICKS = f"""Promise.all({FIGURES}.filter((view) => view.model.below[0].visible)
    .map({_PAINTED})).then((plots) => plots.map({_TICKS}).flatMap({_TOUCHING}))"""
