// Spares Bokeh work that it would repeat in every frame, and that halves a slow laptop's frame rate.
// This leans on Bokeh's internals, which is why pyproject.toml holds Bokeh to one minor version.

export function quickenBokeh() {
  // It asks the page's styles for every colour and font that it draws with; we set none that way.
  Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""

  // It rewrites style sheets with the text that they already have, and the browser parses them again.
  Bokeh.require("core/dom").InlineStyleSheet.prototype._update = function (css) {
    if (this.el.textContent !== css) this.el.textContent = css
  }
}

// Data lies on Bokeh's upper canvas, so that the axes are neither painted nor measured with it.
export function quickenPlot(view) {
  for (const renderer of view.model.renderers) {
    Object.defineProperty(view.views.find_one(renderer), "needs_clip", { value: true })
  }
  const measureAxes = view._invalidate_layout_if_needed
  view._invalidate_layout_if_needed = function () {
    const onlyData = [...this._invalidated_painters].every((painter) => painter.model.level === "overlay")
    if (this._needs_layout || this._invalidate_all || !onlyData) measureAxes.call(this)
  }
}
