// The operator's help to aim: how well the last few tries were seen, and what to change first.

import { $, element, write } from "./dom.js";

// Above 1, a flaw starts to cost throws.
const rating = (severity) => (severity === null ? ["unknown", ""] : severity > 1 ? ["warning", ": needs a look"] : ["good", ": good"]);

export function showSight(sight) {
  $("remedy").dataset.level = !sight ? "unknown" : sight.remedy ? "warning" : "good";
  write("remedy", !sight ? "Throw a few times where visitors will stand." : sight.remedy ? `First, ${sight.remedy}.` : "Nothing needs changing.");
  const items = (sight?.measures ?? []).map(({ name, text, severity }) => {
    const [level, word] = rating(severity);
    const item = element("li");
    item.dataset.level = level;
    item.append(element("b", name + word), element("span", text));
    return item;
  });
  $("measures").replaceChildren(...items);
  if (!sight) return write("tries", "");
  const missed = Object.values(sight.missed).reduce((sum, count) => sum + count);
  write("tries", sight.tries > 1 ? `Medians of the last ${sight.tries} tries, with ${missed} missed.` : `From one ${missed ? "missed " : ""}try.`);
}
