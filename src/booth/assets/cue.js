// The countdown, the beat lamps, and every sound. Tones are made here, so there are no sound files.

import { $ } from "./dom.js";
import { say } from "./words.js";

// The middle of the tempos at which people throw.
const BEAT_MS = 550;
const PAUSE_MS = 2500;
// Something that only looks like a hand must not keep the booth beeping all day.
const MAX_UNANSWERED = 3;
// A hand that comes after this long without one belongs to a new visitor.
const GONE_MS = 5000;
const TUNES = {
  beat: [440],
  throw: [880],
  robot: [392, 311, 262],
  human: [523, 659, 784, 1047],
  tie: [440, 440],
  void: [220],
};

const audio = new AudioContext();

export const isSoundOn = () => audio.state === "running";
// Browsers keep a page silent until someone clicks or presses a key.
export const toggleSound = () => (isSoundOn() ? audio.suspend() : audio.resume());

export function play(tune) {
  if (!isSoundOn()) return;
  TUNES[tune].forEach((frequency, index) => {
    const at = audio.currentTime + 0.11 * index;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.4, at);
    volume.gain.exponentialRampToValueAtTime(0.001, at + 0.22);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.25);
  });
}

// Counts a waiting player in. One who starts unasked sets the beat instead.
export class Cue {
  #countdownAt = null;
  #quietUntil = 0;
  #unanswered = 0;
  #handSeenAt = 0;
  #lit = 0;
  #onStart;

  // `onStart` is given the time between beats, one beat before the first.
  constructor(onStart) {
    this.#onStart = onStart;
  }

  get counting() {
    return this.#countdownAt !== null;
  }

  start(now) {
    if (this.counting) return;
    this.#countdownAt = now;
    this.#onStart(BEAT_MS);
  }

  // `open` says whether a round could be played just now.
  update(now, state, open) {
    const strokes = state.throw_on;
    // Nobody is counted in under the last match's score.
    const phase = open && (state.duel || !state.match.winner) ? state.phase : "result";
    if (phase !== "idle") [this.#quietUntil, this.#unanswered] = [now + PAUSE_MS, 0];
    if (phase === "commit" || phase === "result") this.#countdownAt = null;
    if (state.hand_in_view && state.source === "live") this.#handSeenAt = now;
    else this.#quietUntil = Math.max(this.#quietUntil, now + BEAT_MS);
    if (now > this.#handSeenAt + GONE_MS) this.#unanswered = 0;
    if (!this.counting && now > this.#quietUntil && this.#unanswered < MAX_UNANSWERED) this.start(now);

    let lit = { "wind-up": Math.min(state.strokes, strokes - 1), commit: strokes }[phase] ?? 0;
    if (this.counting) lit = Math.floor((now - this.#countdownAt) / BEAT_MS);
    if (lit > strokes) {
      [this.#countdownAt, this.#quietUntil, lit] = [null, now + PAUSE_MS, 0];
      this.#unanswered += 1;
    }
    if (lit > this.#lit) play(lit === strokes ? "throw" : "beat");
    this.#lit = lit;

    const lamps = $("beats");
    if (lamps.children.length !== strokes) {
      lamps.replaceChildren(...Array.from({ length: strokes }, () => document.createElement("li")));
    }
    [...lamps.children].forEach((lamp, index) => {
      const text = index + 1 < strokes ? String(index + 1) : say("throw");
      if (lamp.textContent !== text) lamp.textContent = text;
      lamp.classList.toggle("lit", index < lit);
    });
  }
}
