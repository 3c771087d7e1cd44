// The WebAssembly module, whose side of this is web/src/exports.rs.

// Larger pictures gain nothing, and a canvas is slow to read.
const LONGEST_DRAWN = 1280;
const READ_IN_PLACE = ["I420", "NV12"];

export class Robot {
  #exports;
  #reply;
  #canvas = new OffscreenCanvas(1, 1);

  // `onPose` gets each pose the moment that it is decided.
  static async start(module, onPose) {
    const robot = new Robot();
    const text = (at, length) => new TextDecoder().decode(robot.#bytes(at, length));
    const worker = {
      now_ms: () => performance.now(),
      send_pose: (at, length) => onPose(text(at, length)),
      reply: (at, length) => (robot.#reply = JSON.parse(text(at, length))),
    };
    robot.#exports = (await WebAssembly.instantiate(module, { worker })).exports;
    return robot;
  }

  #bytes(at, length) {
    return new Uint8Array(this.#exports.memory.buffer, at >>> 0, length);
  }

  // The frame buffer. It is valid until the next call.
  pixels(length) {
    return this.#bytes(this.#exports.pixels(length), length);
  }

  // Takes a `Request` of web/src/session.rs.
  ask(request) {
    const json = new TextEncoder().encode(JSON.stringify(request));
    this.#bytes(this.#exports.request(json.length), json.length).set(json);
    this.#exports.answer();
    if (this.#reply?.error) throw new Error(this.#reply.error);
    return this.#reply;
  }

  // Puts a VideoFrame or Mediabunny's VideoSample in the frame buffer, upright. Gives its `layout`, and an `image` of it.
  async load(frame) {
    const { format, rotation, flip, displayWidth, displayHeight, colorSpace, visibleRect } = frame;
    const { width, height } = visibleRect;
    if (READ_IN_PLACE.includes(format) && !rotation && !flip && displayWidth * height === displayHeight * width) {
      await frame.copyTo(this.pixels(frame.allocationSize()));
      const layout = { format, width, height, is_full_range: Boolean(colorSpace.fullRange) };
      return { layout, image: frame.toCanvasImageSource?.() ?? frame };
    }
    const scale = Math.min(1, LONGEST_DRAWN / Math.max(displayWidth, displayHeight));
    const size = [displayWidth, displayHeight].map((side) => Math.ceil(side * scale));
    const canvas = this.#canvas;
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    if (frame.draw) frame.draw(pen, 0, 0, ...size);
    else pen.drawImage(frame, 0, 0, ...size);
    const { data } = pen.getImageData(0, 0, ...size);
    this.pixels(data.length).set(data);
    return { layout: { format: "RGBA", width: canvas.width, height: canvas.height, is_full_range: true }, image: canvas };
  }
}
