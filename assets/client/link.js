// The line to the server: numbered messages out, packed frames in, and files both ways.

import { el } from "marketscope/dom"

const PIECE_BYTES = 1_000_000

export class Link {
  constructor(model, onFrame) {
    this.model = model
    this.sent = 0
    this.seen = 0
    this.waiting = []
    model.on("msg:custom", (buffer) => {
      const frame = unpack(buffer)
      this.seen = Math.max(this.seen, frame.seen ?? 0)
      this.waiting = this.waiting.filter(({ number, resolve }) => number > this.seen || resolve())
      // Answering only after painting is what gives a slow or hidden browser fewer frames.
      requestAnimationFrame(() => this.post({ type: "painted", frame: frame.frame ?? 0 }))
      onFrame(frame)
    })
  }

  post(message) {
    this.model.send_msg(JSON.stringify(message))
  }

  send(type, details = {}) {
    this.post({ type, ...details, number: ++this.sent })
    return this.sent
  }

  async upload(action, file, onProgress = () => {}) {
    let offset = 0
    do {
      const data = await base64(file.slice(offset, offset + PIECE_BYTES))
      const number = this.send("upload", { action, name: file.name, size: file.size, offset, data })
      await new Promise((resolve) => this.waiting.push({ number, resolve }))
      offset += PIECE_BYTES
      onProgress(Math.min(1, offset / file.size))
    } while (offset < file.size)
  }
}

function unpack(buffer) {
  const start = 4 + new DataView(buffer).getUint32(0, true)
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, start - 4))
  return JSON.parse(text, (_, value) => {
    if (!Array.isArray(value?.$)) return value
    const [type, offset, bytes] = value.$
    const Numbers = type === "f" ? Float32Array : Uint8Array
    return new Numbers(buffer, start + offset, bytes / Numbers.BYTES_PER_ELEMENT)
  })
}

function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "")
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(blob)
  })
}

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content]))
  el("a", { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 10_000)
}
