// The operator's view: health, latency and the controls.

import { $, bindKeys, control, follow, get, write } from "./link.js";
import { LivePicture } from "./picture.js";

const LEVELS = { good: "working", warning: "needs a look", fault: "not working" };
// The plot's place in the chart's view box, and the seconds across it.
const PLOT = { left: 70, right: 475, top: 15, bottom: 225, seconds: 120 };

const picture = new LivePicture($("picture"));
let state = null;
let parts = [];
// The corners of the play area while it is being dragged.
let drag = null;

async function send(action, value) {
  try {
    await control(action, value);
    write("refusal", "");
  } catch (error) {
    write("refusal", error instanceof TypeError ? "That did not reach roshambot." : error.message);
  }
}

function status() {
  if (!state) return ["fault", "Not connected", "Is roshambot running?"];
  if (!state.operator) return ["warning", "Locked", "Enter the token that roshambot was started with, or printed."];
  if (state.duel) return ["good", "Duel", "A duel has no controls."];
  if (state.stopped) return ["warning", "Stopped", "The hand is limp, and no round is played."];
  if (state.fault) return ["fault", `Check the ${state.fault}`, state.operator.fault];
  if (state.routine) return ["good", state.routine === "attract" ? "Attract move" : "Demonstration", "It does not count."];
  const troubled = parts.find((part) => part.level !== "good");
  if (troubled) return ["warning", "Playing", `See “${troubled.part}” under Health.`];
  return ["good", "Ready", state.hand_in_view ? "A hand is in view." : "No hand is in view."];
}

function draggedArea() {
  const [xs, ys] = [0, 1].map((axis) => drag.map((corner) => corner[axis]).sort((a, b) => a - b));
  return [xs[0], ys[0], xs[1], ys[1]];
}

function show() {
  const [level, headline, detail] = status();
  document.body.dataset.level = level;
  write("status", headline);
  write("detail", detail);
  $("unlock").hidden = !state || Boolean(state.operator);
  $("panels").hidden = $("stop").disabled = !state?.operator || Boolean(state.duel);
  if ($("panels").hidden) return;

  const { match, operator } = state;
  write("stop", state.stopped ? "Resume play" : "Stop the hand");
  $("stop").classList.toggle("stopped", state.stopped);
  $("demonstrate").disabled = state.stopped;
  $("outcome").disabled = state.mode === "fair";
  const outcome = state.mode === "fair" ? "win" : operator.outcome;
  for (const [id, value] of Object.entries({ mode: state.mode, outcome, best_of: match.best_of })) {
    for (const button of $(id).elements) button.ariaPressed = button.value === String(value);
  }
  write("score", `This match: robot ${match.robot}, human ${match.human}`);
  write("area", `--play-area ${operator.play_area.map((share) => Number(share.toFixed(2)))}`);
  picture.show(state.fault === "camera" ? null : operator.pictures[0], { area: drag ? draggedArea() : operator.play_area });
}

function showChart(points) {
  const milliseconds = (micros) => `${Number((micros / 1000).toPrecision(2))} ms`;
  const newest = points.at(-1);
  const figures = newest && `typically ${milliseconds(newest.p50_us)}, slow frames ${milliseconds(newest.p99_us)}`;
  write("latency", newest ? `${Math.round(newest.fps)} frames a second: ${figures}` : "No frames are being played.");
  const highest = Math.max(100, ...points.map((point) => point?.p99_us ?? 0));
  const decade = 10 ** Math.floor(Math.log10(highest));
  const top = decade * [1, 2, 5, 10].find((step) => step * decade >= highest);
  write("chart-top", milliseconds(top));
  write("chart-middle", milliseconds(top / 2));
  for (const series of ["p50_us", "p99_us"]) {
    const steps = points.map((point, index) => {
      if (!point) return "";
      const x = PLOT.right - ((points.length - 1 - index) / PLOT.seconds) * (PLOT.right - PLOT.left);
      const y = PLOT.bottom - (point[series] / top) * (PLOT.bottom - PLOT.top);
      return points[index - 1] ? `L${x} ${y}` : `M${x} ${y}h0`;
    });
    $(series).setAttribute("d", steps.join(""));
  }
}

async function pollHealth() {
  const health = state?.operator && (await get("health").catch(() => null));
  setTimeout(pollHealth, health ? 1000 : 200);
  if (!health) return;
  parts = health.parts;
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const items = parts.map(({ part, level, text, faults }) => {
    const item = element("li", "");
    item.dataset.level = level;
    item.append(element("b", `${part}: ${LEVELS[level]}`), element("span", text));
    if (faults) item.append(element("small", `Faults since the start: ${faults}`));
    return item;
  });
  $("parts").replaceChildren(...items);
  write("viewers", `Pages open: ${health.viewers}`);
  showChart(health.latency);
}

function corner(event) {
  const { left, top, width, height } = $("picture").getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  return shares.map((share) => Math.round(100 * Math.min(1, Math.max(0, share))) / 100);
}

$("picture").onpointerdown = (event) => {
  $("picture").setPointerCapture(event.pointerId);
  drag = [corner(event), corner(event)];
};
$("picture").onpointermove = (event) => {
  if (drag) drag[1] = corner(event);
};
$("picture").onpointerup = () => {
  if (drag && String(drag[0]) !== String(drag[1])) send("play_area", draggedArea());
  drag = null;
};
$("picture").onpointercancel = () => (drag = null);
$("whole").onclick = () => send("play_area", [0, 0, 1, 1]);
// The second half of a hasty double click must not undo the stop.
$("stop").onclick = (event) => event.detail > 1 || send(state.stopped ? "resume" : "stop");
$("new-match").onclick = () => send("new_match");
$("demonstrate").onclick = () => send("demonstrate");
for (const id of ["mode", "outcome", "best_of"]) {
  for (const button of $(id).elements) button.onclick = () => send(id, Number(button.value) || button.value);
}
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  location.hash = `token=${$("token").value.trim()}`;
};
bindKeys({ d: () => send("demonstrate"), escape: () => send("stop") });

follow((next) => {
  state = next;
  show();
});
pollHealth();
