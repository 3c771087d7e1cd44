// The scoreboard's words, in the language that the viewer, the program or the browser asks for.

import { $ } from "./dom.js";

let table = {};
let language = "en";

// The word for `key`, with its {blanks} filled in. It is only ever shown as text.
export function say(key, blanks = {}) {
  const word = table[language]?.[key] ?? table.en?.[key] ?? "";
  return word.replace(/\{(\w+)\}/g, (blank, name) => (Object.hasOwn(blanks, name) ? blanks[name] : blank));
}

function use(code) {
  document.documentElement.lang = $("language").value = language = code;
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = say(element.dataset.label);
}

export async function loadWords() {
  const served = await (await fetch(new URL("words.json", import.meta.url))).json();
  table = served.table;
  $("language").replaceChildren(...Object.entries(table).map(([code, words]) => new Option(words.name ?? code, code)));
  const browsers = navigator.languages.flatMap((tag) => [tag.toLowerCase(), tag.split("-")[0]]);
  use([sessionStorage.getItem("language"), served.language, ...browsers, "en"].find((code) => Object.hasOwn(table, code)));
}

export function chooseLanguage(code) {
  sessionStorage.setItem("language", code);
  use(code);
}
