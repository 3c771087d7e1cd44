// Plays the slow motion of a round on #film, with its #playhead. It holds on each frame that has a `mark`.

import { $ } from "./dom.js";
import { get } from "./link.js";
import { decode, paint } from "./picture.js";

const SLOWDOWN = 4;
const HOLD_MS = 900;

export class Film {
  #frames = [];
  #index = -1;
  #due = 0;
  #round = null;

  // `onLoad` gets each film, to mark its frames, and a function from a time to its percentage of the timeline.
  constructor(onLoad) {
    this.onLoad = onLoad;
  }

  get isLoaded() {
    return this.#frames.length > 0;
  }

  // The mark of the frame on the screen.
  get mark() {
    return this.#frames[this.#index]?.mark;
  }

  // Shows round number `round`, or nothing for null.
  show(round) {
    if (round === this.#round) return;
    this.#frames.forEach((frame) => frame.bitmap.close());
    [this.#round, this.#frames, this.#index, this.#due] = [round, [], -1, 0];
    $("film").getContext("2d").reset();
    if (round !== null) this.#load(round);
  }

  async #load(round) {
    const film = await get("film").catch(() => null);
    const frames = film?.round === round ? film.frames : [];
    await Promise.all(frames.map(async (frame) => (frame.bitmap = await decode(frame))));
    if (round !== this.#round || !frames.length) return frames.forEach((frame) => frame.bitmap.close());
    const [start, end] = [frames[0].t_ms, frames.at(-1).t_ms];
    const percent = (time) => Math.min(100, Math.max(0, (100 * (time - start)) / (end - start || 1)));
    frames.forEach((frame) => (frame.percent = percent(frame.t_ms)));
    this.#frames = frames;
    this.onLoad(film, percent);
  }

  // `options` are those of `paint`.
  draw(now, options) {
    if (!this.isLoaded || now < this.#due) return;
    this.#index = (this.#index + 1) % this.#frames.length;
    const [frame, next] = this.#frames.slice(this.#index);
    this.#due = now + (frame.mark ? HOLD_MS : SLOWDOWN * (next ? next.t_ms - frame.t_ms : 100));
    paint($("film"), frame.bitmap, options);
    $("playhead").style.left = `${frame.percent}%`;
  }
}
