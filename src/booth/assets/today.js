// The operator's chart of today's throws: a bar for each hour.

import { $, element, write } from "./dom.js";

// A short day is padded to this, so that its bars stay bars.
const FEWEST_HOURS = 6;
// As many names as fit under the bars on a phone.
const MOST_NAMES = 6;

const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);
const missed = (hour) => sum(Object.values(hour.missed), Number);
const tries = (hour) => hour.rounds + missed(hour);
// By the booth's clock, which need not be this browser's.
const clock = ({ hour }) => hour.slice(11, 16);

function inWords(hours) {
  const [rounds, marked, onTime] = ["rounds", "marked", "on_time"].map((key) => sum(hours, (hour) => hour[key]));
  const counts = Object.keys(hours[0].missed).map((cause) => [cause.replace("_", " "), sum(hours, (hour) => hour.missed[cause])]);
  const causes = counts.filter(([, count]) => count).map((count) => count.join(" ")).join(", ");
  const timely = marked ? ` On time: ${onTime} of ${marked} (${Math.round((100 * onTime) / marked)}%).` : "";
  return `Rounds: ${rounds}.${timely} Missed: ${sum(hours, missed)}${causes && ` (${causes})`}.`;
}

function bar(hour, top) {
  const column = element("div");
  column.role = "listitem";
  column.title = column.ariaLabel = `From ${clock(hour)}. ${inWords([hour])}`;
  for (const [className, count] of [["on-time", hour.on_time], ["other", hour.rounds - hour.on_time], ["missed", missed(hour)]]) {
    column.appendChild(Object.assign(element("b"), { className })).style.height = `${(100 * count) / top}%`;
  }
  return column;
}

let shown;

export function showToday(today) {
  // Drawing it again would close a bar's tooltip.
  if (shown === (shown = JSON.stringify(today))) return;
  const first = today.hours.findIndex(tries);
  const hours = today.hours.slice(Math.min(-FEWEST_HOURS, first < 0 ? 0 : first - today.hours.length));
  const top = Math.max(...hours.map(tries));
  write("today-title", today.whole ? "Today" : "Today, since this start");
  write("today", inWords(hours));
  write("hours-top", top ? `Most throws in an hour: ${top}` : "No throws yet");
  $("hours").parentElement.style.setProperty("--hours", Math.max(hours.length, FEWEST_HOURS));
  $("hours").replaceChildren(...hours.map((hour) => bar(hour, top || 1)));
  const span = Math.ceil(hours.length / MOST_NAMES);
  const named = hours.filter((_, index) => index % span === 0 && index + span <= hours.length);
  const names = named.map((hour) => element("span", clock(hour)));
  names.forEach((name) => (name.style.gridColumn = `span ${span}`));
  $("hour-names").replaceChildren(...names);
}
