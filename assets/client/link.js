// The line to the server: numbered messages out, packed frames in, and files both ways.

import { el } from "marketscope/dom"

const PIECE_BYTES = 1_000_000

export class Link {
  // Only the link goes through Panel. The rest shares Bokeh's socket: see direct_line.py.
  constructor(model, mark, onFrame) {
    Object.assign(this, { mark, onFrame, sent: 1, seen: 0, waiting: [], unsent: [] })
    const link = this
    const { prototype } = Bokeh.require("client/connection").ClientConnection
    const bokehReceives = prototype._on_message
    prototype._on_message = function (event) {
      const ours = event.data instanceof ArrayBuffer && text(event.data, 0, mark.length) === mark
      if (!ours) return bokehReceives.call(this, event)
      link.socket = this.socket
      link.receive(unpack(event.data, mark.length))
    }
    model.send_msg(location.search)
  }

  receive(frame) {
    for (const message of this.unsent.splice(0)) this.post(message)
    this.seen = Math.max(this.seen, frame.seen ?? 0)
    this.waiting = this.waiting.filter(({ number, resolve }) => number > this.seen || resolve())
    // Answering only after painting is what gives a slow or hidden browser fewer frames.
    requestAnimationFrame(() => this.post({ type: "painted", frame: frame.frame ?? 0 }))
    this.onFrame(frame)
  }

  post(message) {
    if (!this.socket) this.unsent.push(message)
    else if (this.socket.readyState === WebSocket.OPEN) this.socket.send(this.mark + JSON.stringify(message))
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

const text = (buffer, start, length) => new TextDecoder().decode(buffer.slice(start, start + length))

// See wire.py for the layout.
function unpack(buffer, skip) {
  const length = new DataView(buffer).getUint32(skip, true)
  const start = skip + 4 + length
  return JSON.parse(text(buffer, skip + 4, length), (_, value) => {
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
