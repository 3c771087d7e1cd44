// The page that visitors see. It draws the program's state, and remembers nothing of the game itself.

import { advice } from "./advice.js";
import { Cue, isSoundOn, play, toggleSound } from "./cue.js";
import { $, bindKeys, write } from "./dom.js";
import { RobotHand } from "./hand.js";
import { control, follow, hasToken } from "./link.js";
import { LivePicture, colour } from "./picture.js";
import { showSeals } from "./seal.js";
import { SlowMotion } from "./slow-motion.js";
import { chooseLanguage, loadWords, say } from "./words.js";

const MAX_PIPS = 6;
const SIDES = ["robot", "human"];
const SHAPES = ["rock", "paper", "scissors"];
const DELAYS = ["camera", "computing", "hand"];
const BASES = ["measured", "partly_measured", "modelled", "assumed"];
const OFFLINE = { tone: "fault", word: "offline" };
const NAMES = { live: ["robot", "you"], demo: ["robot", "demo_player"], replay: ["robot", "player"], duel: ["blue", "amber"] };

const hands = SIDES.map((side, index) => new RobotHand($(`${side}-hand`), colour(side), index ? -1 : 1));
const pictures = Object.fromEntries(SIDES.map((side) => [side, new LivePicture($(`${side}-picture`))]));
const slowMotion = new SlowMotion();
// The wrist keeps the count, if this page may work the controls.
const cue = new Cue((beatMs) => isLive() && state.operator && control("count_in", beatMs));

let state = null;
// Why there is no state.
let absence = OFFLINE;
// People expect a mirror when they face a camera.
let mirrored = localStorage.getItem("mirrored") !== "false";

const name = (side) => say(NAMES[state?.source ?? "live"][SIDES.indexOf(side)]);
const isLive = () => state?.source === "live";
const hasResult = () => state?.showing === "result" && !obstacle() && !cue.counting;
const canCountIn = () => !obstacle() && !state.over && !advice(state) && state.mode !== "react";
const lastOfMatch = () => (state && state.showing !== "nothing" ? state.last : null);

// A banner is [tone, headline, detail]. This one says what keeps a round from being played.
function obstacle() {
  if (!state) return [absence.tone, say(absence.word), say(`${absence.word}_how`)];
  if (state.over) return null;
  if (state.fault) {
    const missed = state.fault === "hand" && state.showing === "result" && state.last.void_reason;
    return ["fault", say(`check_${state.fault}`), say(missed || "check_how")];
  }
  if (state.stopped) return ["fault", say("paused"), say("paused_how")];
  if (state.routine === "demonstration") return ["robot", say("demonstration"), say("no_count")];
  return null;
}

function ending() {
  const { robot, human } = state.totals;
  const detail = say(state.both_cheat && robot + human < state.totals.tie ? "two_cheats" : "over");
  if (!state.rounds) return ["", say("over_empty"), advice(state)?.[1] ?? ""];
  if (robot === human) return ["", say("over_draw"), detail];
  const [side, won, lost] = robot > human ? ["robot", robot, human] : ["human", human, robot];
  return [side, say("over_wins", { name: name(side), won, lost }), detail];
}

function verdict({ result, void_reason: reason, ...shapes }) {
  if (reason) return ["fault", say("no_count"), say(reason)];
  if (result === "void") return ["", say("void"), say("no_count")];
  if (result === "tie") return ["", say("tie"), say(state.both_cheat ? "two_cheats" : "tie_how", { shape: say(shapes.robot) })];
  const match = state.match.winner && state.match.best_of > 1 ? "_match" : "";
  const wins = isLive() && result === "human" ? "you_win" : "wins";
  return [result, say(wins + match, { name: name(result) }), say(`${shapes[result]}_wins`)];
}

function invitation() {
  if (state.duel) return ["", say("is_duel"), say(state.both_cheat ? "two_cheats" : "is_duel_how")];
  if (!isLive()) return ["", say(`is_${state.source}`), say(`is_${state.source}_how`)];
  if (state.mode === "react") return ["", say("invite_react"), say("invite_react_how")];
  if (state.phase === "commit") return ["", say("throw"), say("hold")];
  const headline = state.phase === "wind-up" || cue.counting ? "wind_up" : state.hand_in_view ? "invite_hand" : "invite";
  return ["", say(headline), say("invite_how", { stroke: state.throw_on })];
}

function banner() {
  if (state?.over) return ending();
  return obstacle() ?? advice(state) ?? (hasResult() ? verdict(state.last) : invitation());
}

function showBanner() {
  const [tone, headline, detail] = banner();
  if (document.body.dataset.tone !== tone) document.body.dataset.tone = tone;
  write("headline", headline);
  write("detail", detail);
  write("sound", say(isSoundOn() ? "sound_off" : "sound_on"));
  $("beats").hidden = !canCountIn() || Boolean(state.duel);
  // The end is about all rounds, so the last one's shapes stay only if they tell the same story.
  const last = hasResult() && (!state.over || state.last.result === tone) ? state.last : null;
  SIDES.forEach((side, index) => {
    const pose = !state || state.fault || state.over ? "rest" : state.poses[index];
    // The hand on screen keeps its shape for as long as the result is up, though a real one rests.
    const shape = SHAPES.find((shape) => shape === (last?.[side] ?? pose));
    write(`${side}-shape`, shape ? say(shape) : "");
    $(`${side}-side`).classList.toggle("won", state?.over ? tone === side : last?.result === side);
    hands[index].pose = shape ?? pose;
    hands[index].wrist = state?.wrists[index] ?? "down";
  });
}

function showScore() {
  const { match, totals, duel, source, mode } = state ?? {};
  const format = [!isLive() && source, mode === "fair" && "fair", match && !duel && "best_of"].filter(Boolean);
  write("format", format.map((key) => say(key, { rounds: match.best_of })).join(" · "));
  write("total-tie", totals?.tie ?? "–");
  SIDES.forEach((side, index) => {
    write(`${side}-name`, name(side));
    write(`${side}-score`, (duel ? totals : match)?.[side] ?? "–");
    write(`total-${side}`, totals?.[side] ?? "–");
    write(`total-${side}-name`, isLive() && side === "human" ? say("humans") : name(side));
    if (duel) return write(`${side}-pips`, say("rig", { ...state.rigs[index], mode: say(`mode_${state.rigs[index].mode}`) }));
    const [pips, needed] = [$(`${side}-pips`), (match?.best_of + 1) / 2];
    const count = needed <= MAX_PIPS ? needed : 0;
    if (pips.childNodes.length !== count || pips.children.length !== count) {
      pips.replaceChildren(...Array.from({ length: count }, () => document.createElement("b")));
    }
    [...pips.children].forEach((pip, number) => pip.classList.toggle("won", number < match[side]));
  });
}

function showPictures() {
  const { operator, duel } = state ?? {};
  const [first, second] = operator?.pictures ?? [];
  document.body.classList.toggle("duel", Boolean(duel));
  $("human-hand").hidden = $("robot-view").hidden = !duel;
  $("operator").hidden = Boolean(duel || state?.over);
  const missing = !state || operator ? "no_picture" : hasToken() ? "wrong_token" : "needs_token";
  write("picture-note", duel || first ? "" : say(missing));
  for (const [side, other] of [SIDES, SIDES.toReversed()]) {
    write(`${side}-caption`, duel && first ? say("seen_by", { name: name(other), other: name(side) }) : "");
  }
  pictures.robot.show(duel && first);
  if (duel) return pictures.human.show(second);
  // The label takes the edge that does not cover the hand, and stays there while it is shown.
  if (first?.box && !hasResult()) $("human-shape").classList.toggle("high", first.box[1] + first.box[3] > 0.8);
  pictures.human.show(first, { mirrored, area: operator?.play_area });
}

// A line for each way in which delays are known.
function delaysInWords(timing) {
  const figure = (ms) => (ms < 10 ? ms : Math.round(ms));
  const unbroken = (part) => say(`delay_${part}`, { ms: figure(timing[part].ms) }).replaceAll(" ", "\u00a0");
  const lines = BASES.map((basis) => {
    const parts = DELAYS.filter((part) => timing[part].basis === basis);
    const delays = parts.map(unbroken).join(say("delays_comma"));
    return delays && say(`delays_${basis}`, { delays });
  });
  return lines.filter(Boolean).join("\n");
}

function showLead(last) {
  // A duel's lead is that of the command, and any other that of the fingers.
  const leadMs = (state?.duel ? last?.lead_ms : last?.timing?.lead_ms) ?? NaN;
  const lead = Math.round(Math.abs(leadMs));
  const [robot, human] = SIDES.map(name);
  const order = isLive() ? (leadMs < 0 ? "behind_you" : "ahead_of_you") : leadMs < 0 ? "behind" : "ahead";
  const unknown = Number.isFinite(last?.lead_ms) ? say("fingers_untimed") : "";
  write("lead-title", last?.timing ? say("fingers") : "");
  write("lead-figure", lead ? `${lead} ms` : "");
  write("lead-words", Number.isNaN(lead) ? unknown : say(lead ? order : "level", { name: robot, other: human }));
  write("lead-delays", last?.timing ? delaysInWords(last.timing) : "");
}

function showLastThrow() {
  const last = lastOfMatch();
  const [robot, human] = SIDES.map(name);
  showLead(last);
  $("replay").hidden = !state?.operator;
  write("replay-title", state?.duel ? say("seen_by", { name: human, other: robot }) : say("slow_motion"));
  slowMotion.show(last && !last.missed && state.operator ? state.rounds : null, {
    knew: say(last?.seal || state?.duel ? "threw_here" : "knew_here", { name: robot }),
    landed: say(isLive() ? "your_shape_here" : "shape_here", { name: human }),
    empty: say("slow_motion_empty"),
  });
}

function show() {
  showScore();
  showSeals(state);
  showPictures();
  showLastThrow();
  showBanner();
}

follow((next, why = OFFLINE) => {
  // A demo, a replay or a duel that has ended leaves its result up.
  if (!next && state?.over && why === OFFLINE) return;
  if (next?.rounds > state?.rounds || next?.missed > state?.missed) play(next.last.result);
  state = next;
  absence = why;
  show();
}, loadWords);

requestAnimationFrame(function draw(now) {
  requestAnimationFrame(draw);
  if (!state) return hands.forEach((hand) => hand.draw(now, 1));
  cue.update(now, state, canCountIn());
  showBanner();
  hands.forEach((hand) => hand.draw(now, state.wrist_travel_ms));
  slowMotion.draw(now, mirrored && !state.duel);
});

$("sound").onclick = (event) => {
  // A click must not leave the space bar pressing this button.
  if (event.detail) $("sound").blur();
  toggleSound();
};
$("language").onchange = () => {
  chooseLanguage($("language").value);
  $("language").blur();
  show();
};
bindKeys({
  " ": () => cue.start(performance.now()),
  s: toggleSound,
  m: () => localStorage.setItem("mirrored", (mirrored = !mirrored)),
  d: () => control("demonstrate"),
  n: () => control("new_match"),
});
