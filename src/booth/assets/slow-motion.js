// The slow motion of the last throw. It holds on the frame on which the robot knew, and on the frame
// in which the player's shape landed.

import { $, write } from "./dom.js";
import { Film } from "./film.js";

// The part of the picture that holds the hand throughout, in the screen's proportions where it can.
function closeUp(frames) {
  const boxes = frames.map((frame) => frame.box).filter(Boolean);
  if (!boxes.length) return [0, 0, 1, 1];
  const { width, height } = frames[0].bitmap;
  const aspect = ($("film").clientWidth / $("film").clientHeight || 1) * (height / width);
  const [x0, y0, x1, y1] = [0, 1, 2, 3].map((edge) => Math[edge < 2 ? "min" : "max"](...boxes.map((box) => box[edge])));
  const tall = Math.max(0.5, 1.2 * (y1 - y0), (1.2 * (x1 - x0)) / aspect);
  const place = (centre, size) => {
    const span = Math.min(size, 1);
    const start = Math.min(Math.max(centre - span / 2, 0), 1 - span);
    return [start, start + span];
  };
  const [left, right] = place((x0 + x1) / 2, Math.min(tall, 1) * aspect);
  const [top, bottom] = place((y0 + y1) / 2, tall);
  return [left, top, right, bottom];
}

export class SlowMotion {
  #film = new Film((film, percent) => this.#mark(film, percent));
  #crop;
  #wording = {};

  // Shows round number `round`, or nothing for null. `wording` has the captions.
  show(round, wording) {
    this.#wording = wording;
    this.#film.show(round);
    if (!this.#film.isLoaded) delete $("replay").dataset.round;
    this.#caption();
  }

  draw(now, mirrored) {
    this.#film.draw(now, { crop: this.#crop, mirrored });
    this.#caption();
  }

  #caption() {
    const mark = this.#film.mark ?? "";
    if ($("screen").dataset.mark !== mark) $("screen").dataset.mark = mark;
    write("film-mark", this.#wording[this.#film.isLoaded ? mark : "empty"] ?? "");
  }

  #mark({ round, frames, knew, settled_ms: landedMs, lead_ms: leadMs }, percent) {
    const [knewAt, landedAt] = [frames[knew].percent, percent(landedMs)];
    $("knew-tick").style.left = `${knewAt}%`;
    $("landed-tick").style.left = `${landedAt}%`;
    $("lead-span").style.left = `${Math.min(knewAt, landedAt)}%`;
    $("lead-span").style.width = `${Math.abs(landedAt - knewAt)}%`;
    $("lead-span").classList.toggle("late", leadMs < 0);
    $("replay").dataset.round = round;
    (frames.find((frame) => frame.t_ms >= landedMs - 0.5) ?? frames.at(-1)).mark = "landed";
    frames[knew].mark = "knew";
    this.#crop = closeUp(frames);
  }
}
