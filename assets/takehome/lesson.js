// A lesson to take home has no server: this only chooses among states that Python has worked out.

async function show(step, state) {
  step.state = state
  for (const part of step.querySelectorAll("[data-states]")) part.hidden = !part.dataset.states.split(" ").includes(state)
  for (const button of step.querySelectorAll(".controls button")) button.ariaPressed = button.value === state
  for (const plot of step.querySelectorAll(".stage:not([hidden])")) {
    plot.views ??= Bokeh.embed.embed_item(JSON.parse(plot.firstChild.text), plot)
    const figure = (await plot.views).roots[0].model
    if (step.state !== state) return
    const { data, limits, ticks } = figure.tags[state]
    figure.renderers.forEach((each, n) => (each.data_source.data = data[n]))
    ;[figure.x_range, figure.y_range].forEach((range, n) => range.setv({ start: limits[n][0], end: limits[n][1] }))
    for (const [n, axis] of [figure.below[0], figure.left[0]].entries()) {
      if (ticks[n].length) [axis.ticker.ticks, axis.major_label_overrides] = [ticks[n].map(([at]) => at), new Map(ticks[n])]
    }
  }
}

for (const step of document.querySelectorAll(".step")) {
  step.querySelector("form").onsubmit = (event) => {
    event.preventDefault()
    step.querySelectorAll(".outcome").forEach((each, n) => (each.hidden = n !== Number(event.submitter.value)))
    for (const button of event.target.querySelectorAll("button")) button.ariaPressed = button === event.submitter
    step.querySelector(".answer").hidden = false
    show(step, step.state ?? step.dataset.start)
  }
  const controls = step.querySelector(".controls")
  controls.oninput = controls.onclick = ({ target }) => target.matches("input, button") && show(step, target.value)
}
