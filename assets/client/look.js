// Light or dark, and the size of the type. A browser remembers its own choice.

export class Look {
  constructor(root, palettes, onChange) {
    Object.assign(this, { root, palettes, onChange })
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"
    this.theme = { dark: "dark", light: "light" }[localStorage.getItem("marketscope.theme")] ?? preferred
    this.large = localStorage.getItem("marketscope.large") === "true"
    this.shade = (color) => this.palettes[this.theme][color] ?? color
    addEventListener("resize", () => this.sizeFor() !== this.scale && this.apply())
  }

  sizeFor() {
    return (this.large ? 1.3 : 1) * (innerWidth >= 1800 && innerHeight >= 900 ? 1.2 : 1)
  }

  apply() {
    this.scale = this.sizeFor()
    this.fontSize = 13 * this.scale
    document.documentElement.style.fontSize = `${14 * this.scale}px`
    this.root.dataset.theme = this.theme
    for (const [role, hex] of Object.entries(this.palettes[this.theme])) this.root.style.setProperty(`--${role}`, hex)
    this.onChange()
  }

  toggleTheme() {
    localStorage.setItem("marketscope.theme", (this.theme = this.theme === "dark" ? "light" : "dark"))
    this.apply()
  }

  toggleLarge() {
    localStorage.setItem("marketscope.large", (this.large = !this.large))
    this.apply()
  }
}
