// The page that visitors see.

import { Cue, play, toggleSound } from "./cue.js";
import { SlowMotion } from "./film.js";
import { RobotHand } from "./hand.js";
import { $, bindKeys, control, follow, write } from "./link.js";
import { LivePicture, colour } from "./picture.js";

// How long a result stays up if nobody starts another round.
const RESULT_MS = 7000;
const MAX_PIPS = 6;
const SIDES = ["robot", "human"];
const VERBS = { rock: "blunts", paper: "wraps", scissors: "cut" };

const hands = SIDES.map((side, index) => new RobotHand($(`${side}-hand`), colour(side), index ? -1 : 1));
const pictures = Object.fromEntries(SIDES.map((side) => [side, new LivePicture($(`${side}-picture`))]));
const slowMotion = new SlowMotion();
const cue = new Cue();

let state = null;
let rounds = null;
let resultUntil = 0;
// People expect a mirror when they face a camera.
let mirrored = localStorage.getItem("mirrored") !== "false";

const isShape = (pose) => pose in VERBS;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const name = (side) => (state.duel ? { robot: "Blue", human: "Amber" } : { robot: "Robot", human: "You" })[side];
const result = () => (state && performance.now() < resultUntil ? state.last : null);

// What keeps a round from being played, as [tone, headline, detail].
function obstacle() {
  if (!state) return ["fault", "Not connected", "Waiting for roshambot to start"];
  if (state.stopped) return ["fault", "Paused", "The operator has stopped the robot"];
  if (state.fault) return ["fault", `Check the ${state.fault}`, state.operator?.fault ?? "Back in a moment"];
  if (state.routine === "demonstration") return ["robot", "Demonstration", "This does not count"];
  return null;
}

function verdict(last) {
  if (last.result === "void") return ["", "No throw seen", "That one does not count"];
  if (last.result === "tie") return ["", "A tie", `Both showed ${last.robot}. Again!`];
  const [winner, loser] = last.result === "robot" ? [last.robot, last.human] : [last.human, last.robot];
  const wins = name(last.result) === "You" ? "You win" : `${name(last.result)} wins`;
  const match = state.match.winner && state.match.best_of > 1 ? " the match" : "";
  return [last.result, `${wins}${match}!`, `${capital(winner)} ${VERBS[winner]} ${loser}`];
}

function invitation() {
  if (state.duel) return ["", "Robot against robot", "Each sees only the other's hand"];
  if (state.mode === "react") return ["", "Show me a shape", "Rock, paper or scissors"];
  const how = `Pump your fist, and throw on ${state.throw_on}`;
  if (state.phase === "commit") return ["", "Throw!", "Hold it there"];
  if (state.phase === "wind-up" || cue.counting) return ["", "Here we go…", how];
  return ["", state.hand_in_view ? "Ready when you are" : "Can you beat me?", how];
}

function showBanner() {
  const last = result();
  const [tone, headline, detail] = obstacle() ?? (last ? verdict(last) : invitation());
  if (document.body.dataset.tone !== tone) document.body.dataset.tone = tone;
  write("headline", headline);
  write("detail", detail);
  SIDES.forEach((side, index) => {
    const pose = !state || state.fault === "camera" ? "rest" : state.poses[index];
    const shape = last?.[side] ?? pose;
    write(`${side}-shape`, isShape(shape) ? shape : "");
    $(`${side}-side`).classList.toggle("won", last?.result === side);
    // The hand on screen keeps its shape for as long as the result is up, though a real one rests.
    hands[index].pose = isShape(shape) && !state.stopped ? shape : pose;
  });
}

function showScore() {
  const { match, totals, duel } = state;
  const style = state.mode === "fair" ? "Fair play · " : "";
  write("format", duel ? "Duel" : `${style}Best of ${match.best_of}`);
  write("total-tie", totals.tie);
  SIDES.forEach((side, index) => {
    write(`${side}-name`, name(side));
    write(`${side}-score`, duel ? totals[side] : match[side]);
    write(`total-${side}`, totals[side]);
    $(`total-${side}`).nextSibling.data = duel ? name(side).toLowerCase() : ["robot", "humans"][index];
    if (duel) return write(`${side}-pips`, duel[index]);
    const [pips, needed] = [$(`${side}-pips`), (match.best_of + 1) / 2];
    const count = needed <= MAX_PIPS ? needed : 0;
    if (pips.childNodes.length !== count || pips.children.length !== count) {
      pips.replaceChildren(...Array.from({ length: count }, () => document.createElement("b")));
    }
    [...pips.children].forEach((pip, number) => pip.classList.toggle("won", number < match[side]));
  });
}

// Writes `text` with its first `length` letters large enough to compare from afar.
function writeCode(id, text, length) {
  if ($(id).textContent === text) return false;
  const head = Object.assign(document.createElement("b"), { textContent: text.slice(0, length) });
  $(id).replaceChildren(head, text.slice(length));
  return true;
}

async function showSeals() {
  const seal = state.last?.seal;
  document.body.classList.toggle("fair", Boolean(state.hash));
  $("fair").hidden = !state.hash;
  $("opened").hidden = !seal;
  const promised = $("hash").textContent;
  if (state.hash) writeCode("hash", state.hash, 8);
  if (!seal || !writeCode("seal-text", seal.text, seal.text.indexOf(":"))) return;
  writeCode("seal-hash", seal.hash, 8);
  write("verified", "");
  // The tick means that this browser saw the hash beforehand and has checked it. Browsers offer
  // SHA-256 only to pages from loopback or over TLS.
  const kept = seal.text.startsWith(`${state.last.robot}:`);
  const digest = await crypto.subtle?.digest("SHA-256", new TextEncoder().encode(seal.text));
  const hash = [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  if (kept && hash && hash === promised) write("verified", "✓ matches");
}

function showPictures() {
  const [first, second] = state.operator?.pictures ?? [];
  const blind = state.fault === "camera";
  document.body.classList.toggle("duel", Boolean(state.duel));
  $("human-hand").hidden = $("robot-picture").hidden = !state.duel;
  $("operator").hidden = !state.operator || Boolean(state.duel);
  const missing = state.operator ? "No picture" : "The picture needs the booth's token";
  write("picture-note", state.duel || (first && !blind) ? "" : missing);
  if (state.duel) {
    pictures.robot.show(first);
    pictures.human.show(second);
  } else {
    // The label takes the edge that does not cover the hand, and stays there while it is shown.
    if (first?.box && !result()) $("human-shape").classList.toggle("high", first.box[1] + first.box[3] > 0.8);
    pictures.human.show(blind ? null : first, { mirrored, area: state.operator?.play_area });
  }
}

function showRound() {
  const { lead_ms: lead, result: winner, seal } = state.last;
  resultUntil = performance.now() + RESULT_MS;
  play(winner);
  const [subject, owner] = state.duel ? ["Blue", "Amber's"] : ["The robot", "Your"];
  write("lead-figure", lead === null ? "" : `${Math.abs(Math.round(lead))} ms`);
  write("lead-words", lead === null ? "" : `${lead < 0 ? "behind" : "ahead of"} ${state.duel ? "Amber" : "you"}`);
  const knew = seal ? "The robot threw here" : `${subject} ${state.duel ? "threw" : "knew"} here`;
  slowMotion.load(rounds, { knew, settled: `${owner} shape is here` });
}

follow((next) => {
  const started = next && next.phase !== state?.phase && ["wind-up", "commit"].includes(next.phase);
  state = next;
  if (state) {
    // A page that opens late shows the score, but does not celebrate a round that is long over.
    const fresh = rounds !== null && state.rounds > rounds;
    rounds = state.rounds;
    if (fresh) showRound();
    else if (started || state.routine) resultUntil = 0;
    showScore();
    showSeals();
    showPictures();
  }
  showBanner();
});

requestAnimationFrame(function draw(now) {
  requestAnimationFrame(draw);
  cue.update(now, state, !obstacle() && state.mode !== "react");
  if (cue.counting) resultUntil = 0;
  if (state) showBanner();
  const lift = Math.sin(Math.PI * Math.min(1, (now - cue.beatAt) / cue.beatMs));
  hands.filter((hand) => !hand.canvas.hidden).forEach((hand) => hand.draw(now, lift));
  slowMotion.draw(now, mirrored && !state?.duel);
});

$("sound").onclick = (event) => {
  // A click must not leave the space bar pressing this button.
  if (event.detail) $("sound").blur();
  toggleSound();
};
bindKeys({
  " ": () => cue.start(performance.now()),
  s: toggleSound,
  m: () => localStorage.setItem("mirrored", (mirrored = !mirrored)),
  d: () => control("demonstrate"),
});
