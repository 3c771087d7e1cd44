// The referee's scoreboard. It draws the program's state, and remembers nothing of the game itself.

import { $, bindKeys, write } from "./dom.js";
import { Film } from "./film.js";
import { control, follow } from "./link.js";
import { LivePicture } from "./picture.js";
import { chooseLanguage, loadWords, say } from "./words.js";

const live = new LivePicture($("live"));
const film = new Film(markLandings);
let state = null;

const name = (player) => say("numbered", { number: player + 1 });
const columns = () => state?.players.map((player) => player.column);

// The slow motion holds on the frame in which each player's shape landed.
function markLandings({ frames, landed_ms: landings }) {
  landings.forEach((time, player) => {
    if (time !== null) ((frames.find((frame) => frame.t_ms >= time) ?? frames.at(-1)).mark ??= []).push(player);
  });
  const ticks = frames.filter((frame) => frame.mark).map(({ mark, percent }) => {
    const tick = Object.assign(document.createElement("span"), { textContent: mark.map((player) => player + 1).join(" ") });
    tick.style.left = `${percent}%`;
    return tick;
  });
  $("marks").replaceChildren(...ticks);
}

// [headline, detail]
function banner() {
  if (!state) return [say("offline"), say("offline_how")];
  const { verdict, miscount, ended } = state;
  const ending = ended && state.round ? say("over") : "";
  if (miscount) return [say("no_count"), say(miscount > 1 ? "too_many" : "too_few", { hands: miscount })];
  if (verdict?.void) return [say("no_count"), say("unread_how")];
  if (verdict?.winner === null) return [say(verdict.shapes.length > 2 ? "nobody_wins" : "tie"), ending];
  if (verdict) return [say("wins", { name: name(verdict.winner) }), ending];
  if (ended) return [ending || say("over_empty"), ""];
  if (!state.has_picture) return [say("check_camera"), say("check_how")];
  return [say("invite_how", { stroke: state.throw_on }), ""];
}

function showPlayers() {
  const { players = [], verdict } = state ?? {};
  if ($("players").children.length !== players.length) {
    $("players").replaceChildren(...players.map(() => $("player").content.firstElementChild.cloneNode(true)));
  }
  players.forEach(({ wins, behind_ms: behindMs }, player) => {
    const [card, shape, isLate] = [$("players").children[player], verdict?.shapes[player], verdict?.late.includes(player)];
    const behind = behindMs >= 0.5 ? ` +${Math.round(behindMs)} ms` : "";
    const part = shape ? say(shape === "none" ? "unread" : shape) + behind + (isLate ? `, ${say("late")}` : "") : "";
    [name(player), wins, part].forEach((text, line) => (card.children[line].textContent = text));
    card.classList.toggle("winner", verdict?.winner === player);
    card.classList.toggle("late", Boolean(isLate));
  });
}

function show() {
  const [headline, detail] = banner();
  write("headline", headline);
  write("notice", detail);
  showPlayers();
  $("new-game").disabled = !state || state.ended || !("picture" in state);
  $("camera").hidden = !state?.picture;
  live.show(state?.picture, { columns: columns() });
  film.show(state?.verdict ? state.round : null);
}

follow((next) => {
  // The result of a video that has ended stays up.
  if (!next && state?.ended) return;
  state = next;
  show();
}, loadWords);

requestAnimationFrame(function draw(now) {
  requestAnimationFrame(draw);
  film.draw(now, { columns: columns() });
  $("replay").hidden = !film.isLoaded;
  write("film-mark", film.mark?.map((player) => say("landed", { name: name(player) })).join(", ") ?? say("slow_motion"));
});

const newGame = () => control("new_match").catch(console.warn);
$("new-game").onclick = newGame;
bindKeys({ n: newGame });
$("language").onchange = () => {
  chooseLanguage($("language").value);
  $("language").blur();
  show();
};
