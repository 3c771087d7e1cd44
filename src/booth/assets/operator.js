// The operator's view: health, aim, the day's counts, latency and the controls.

import { showChart } from "./chart.js";
import { $, bindKeys, element, write } from "./dom.js";
import { control, follow, get, hasToken, setToken } from "./link.js";
import { LivePicture } from "./picture.js";
import { showSight } from "./sight.js";
import { showToday } from "./today.js";

const LEVELS = { good: "working", warning: "needs a look", fault: "not working" };
const STAGED = { lose: "Losing on purpose", tie: "Tying on purpose" };
const VERDICTS = { early: "before the player's", unnoticed: "late, which goes unnoticed", late: "late, which players will see" };
// A working booth confirms a stop in a fifth of this.
const CONFIRM_MS = 700;

const picture = new LivePicture($("picture"));
let state = null;
let parts = [];
let refusal = "";
// This page's last press of Stop, until the program has answered it and shows the stop.
let press = null;
// Since when a stop has been waiting for confirmation.
let waitingSince = null;
let isEditing = false;
// The corners of the play area while it is being dragged, and the areas that Undo goes back to.
let drag = null;
const earlierAreas = [];

// Gives whether the program took the control.
async function send(action, value) {
  const why = (error) => (error.name === "Error" ? error.message : "roshambot did not answer that.");
  refusal = await control(action, value).then(() => "", why);
  show();
  return !refusal;
}

async function stop() {
  const mine = (press = { isTaken: false });
  show();
  mine.isTaken = await send("stop");
  show();
}

function isStopOverdue() {
  if (press?.isTaken && state?.stopped) press = null;
  const isWaiting = press || (state?.stopped && state.operator && !state.operator.stop_sent);
  if (!isWaiting) waitingSince = null;
  else if (waitingSince === null) {
    waitingSince = performance.now();
    setTimeout(show, CONFIRM_MS + 10);
  }
  return waitingSince !== null && performance.now() - waitingSince >= CONFIRM_MS;
}

// [level, headline, detail]
function status(isOverdue) {
  if (state?.over) return ["warning", "Ended", "The last frame has been played."];
  const unsaved = state?.operator?.stop_unsaved;
  if (unsaved) return ["fault", isOverdue ? "Stop not confirmed, and not saved" : "Stop not saved", unsaved];
  if (state?.fault && state.operator) return ["fault", `Check the ${state.fault}`, state.operator.fault];
  if (isOverdue) return ["fault", "Stop not confirmed", ""];
  if (!state) return ["fault", "Not connected", "Is roshambot running?"];
  if (!state.operator) {
    return ["warning", hasToken() ? "Wrong token" : "Locked", "Enter the token that roshambot was started with, or printed."];
  }
  if (state.duel) return ["good", "Duel", "A duel has no controls."];
  if (waitingSince !== null) return ["warning", "Stopping…", ""];
  if (state.stopped) return ["warning", "Stopped", "No round is played until someone resumes."];
  const [broken, troubled] = ["fault", "warning"].map((level) => parts.find((part) => part.level === level));
  if (broken) return ["fault", `Check the ${broken.part}`, broken.text];
  if (state.routine) return ["good", state.routine === "attract" ? "Attract move" : "Demonstration", "It does not count."];
  const view = state.advice ? `A hand cannot be read: ${state.advice.replace("_", " ")}.` : `${state.hand_in_view ? "A" : "No"} hand is in view.`;
  const detail = troubled ? troubled.text : view;
  const staged = STAGED[state.operator.outcome];
  if (staged || troubled) return ["warning", staged ?? `Playing; see the ${troubled.part}`, detail];
  return ["good", { live: "Ready", demo: "Demo", replay: "Replay" }[state.source], detail];
}

function draggedArea() {
  const [xs, ys] = [0, 1].map((axis) => drag.map((corner) => corner[axis]).sort((a, b) => a - b));
  return [xs[0], ys[0], xs[1], ys[1]];
}

function showTiming(last) {
  const timing = last?.timing;
  if (!timing) {
    write("verdict", last?.missed ? `It was missed: ${last.missed.replace("_", " ")}.` : last ? "Its fingers were not timed." : "None yet.");
    return write("delays", "");
  }
  const whole = (ms) => Math.round(Math.abs(ms));
  const decided = `Decided ${whole(last.lead_ms)} ms ${last.lead_ms < 0 ? "after" : "before"} the landing, and then:`;
  const delays = ["camera", "computing", "hand"].map((part) => `${part} ${timing[part].ms} ms, ${timing[part].basis.replace("_", " ")}`);
  write("verdict", `The robot's fingers landed ${whole(timing.lead_ms)} ms ${VERDICTS[timing.verdict]}.`);
  write("delays", [decided, ...delays].join("\n"));
}

function show() {
  const isOverdue = isStopOverdue();
  const [level, headline, detail] = status(isOverdue);
  document.body.dataset.level = level;
  write("status", headline);
  write("detail", detail);
  write("alarm", isOverdue ? "Stop is not confirmed. Cut the power to the hand." : refusal);
  $("unlock").hidden = !state || Boolean(state.operator);
  $("sign-out").hidden = !hasToken();
  $("panels").hidden = !state?.operator || Boolean(state.duel) || state.over;
  // Without a connection it is still worth trying.
  $("stop").disabled = Boolean(state) && $("panels").hidden;
  $("stopped").hidden = $("panels").hidden;
  if ($("panels").hidden) return write("viewers", "");

  const { match, operator } = state;
  write("stop-sent", state.stopped ? (operator.stop_sent ?? "The stop has not reached the hand.") : "");
  $("resume").disabled = !state.stopped;
  $("demonstrate").disabled = state.stopped;
  $("outcome").disabled = state.mode === "fair";
  for (const [id, value] of Object.entries({ mode: state.mode, outcome: operator.outcome, best_of: match.best_of })) {
    for (const button of $(id).elements) button.ariaPressed = button.value === String(value);
  }
  write("score", `This match: robot ${match.robot}, human ${match.human}`);
  $("changes").hidden = $("reset").disabled = !operator.changed;
  write("changed", operator.changed);
  write("usual", operator.usual);
  showTiming(state.last);

  $("edit").ariaPressed = $("picture").classList.toggle("editing", isEditing);
  $("undo").disabled = !earlierAreas.length;
  write("area-help", isEditing ? "Drag over the picture." : "Hands count in the bright part.");
  write("area", `--play-area ${operator.play_area.map((fraction) => Number(fraction.toFixed(2)))}`);
  picture.show(operator.pictures[0], { area: drag ? draggedArea() : operator.play_area });
}

async function pollHealth() {
  const health = !$("panels").hidden && (await get("health").catch(() => null));
  setTimeout(pollHealth, health ? 500 : 200);
  parts = health?.parts ?? [];
  const items = parts.map(({ part, level, text, faults }) => {
    const item = element("li", "");
    item.dataset.level = level;
    const word = text === state?.operator?.stop_sent ? "stopped" : LEVELS[level];
    item.append(element("b", `${part}: ${word}`), element("span", text));
    if (faults) item.append(element("small", `Faults since the start: ${faults}`));
    return item;
  });
  $("parts").replaceChildren(...items);
  if (!health) return;
  write("viewers", `Pages open: ${health.viewers}`);
  showChart(health.latency);
  showSight(health.sight);
  showToday(health.today);
}

function corner(event) {
  const { left, top, width, height } = $("picture").getBoundingClientRect();
  const fractions = [(event.clientX - left) / width, (event.clientY - top) / height];
  return fractions.map((fraction) => Math.round(100 * Math.min(1, Math.max(0, fraction))) / 100);
}

async function setArea(area) {
  const earlier = state.operator.play_area;
  isEditing = false;
  if ((await send("play_area", area)) && String(area) !== String(earlier)) earlierAreas.push(earlier);
  show();
}

$("edit").onclick = () => {
  isEditing = !isEditing;
  show();
};
$("picture").onpointerdown = (event) => {
  if (!isEditing) return;
  $("picture").setPointerCapture(event.pointerId);
  drag = [corner(event), corner(event)];
};
$("picture").onpointermove = (event) => {
  if (drag) drag[1] = corner(event);
};
$("picture").onpointerup = () => {
  if (drag && String(drag[0]) !== String(drag[1])) setArea(draggedArea());
  drag = null;
};
$("picture").onpointercancel = () => (drag = null);
$("whole").onclick = () => setArea([0, 0, 1, 1]);
$("undo").onclick = () => send("play_area", earlierAreas.pop());
$("stop").onclick = stop;
$("resume").onclick = () => {
  press = null;
  send("resume");
};
$("reset").onclick = () => send("reset");
$("new-match").onclick = () => send("new_match");
$("demonstrate").onclick = () => send("demonstrate");
for (const id of ["mode", "outcome", "best_of"]) {
  for (const button of $(id).elements) button.onclick = () => send(id, Number(button.value) || button.value);
}
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  setToken($("token").value);
};
$("sign-out").onclick = () => setToken("");
bindKeys({ d: () => send("demonstrate"), n: () => send("new_match"), escape: () => $("stop").click() });

follow((next) => {
  if (!next && state?.over) return;
  state = next;
  show();
});
pollHealth();
