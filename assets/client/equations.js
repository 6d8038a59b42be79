// Typesets with the MathJax that comes with Bokeh. It is large, so it is fetched on first use.

import { el, subscripted } from "marketscope/dom"

let loading = null

function mathJax() {
  return (loading ??= new Promise((resolve, reject) => {
    const src = document.querySelector('script[src*="/bokeh.min.js"]').src.replace(/bokeh\.min\.js.*/, "bokeh-mathjax.min.js")
    const onload = () => resolve(Bokeh.require("models/text/mathjax"))
    document.head.append(el("script", { src, onload, onerror: reject }))
  }))
}

// `equations` are pairs of a sentence and its LaTeX.
export async function typeset(equations) {
  if (!equations.length) return el("p", {}, "There are no equations on this page yet.")
  const { tex2svg } = await mathJax()
  const formula = (latex) => el(".formula", { role: "img", "aria-label": latex }, tex2svg(latex, { display: true }).firstChild)
  return el(".equations", {}, equations.flatMap(([words, latex]) => [el("p", {}, subscripted(words)), formula(latex)]))
}
