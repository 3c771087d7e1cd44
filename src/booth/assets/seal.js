// Fair mode: the next move's hash, and the text behind the last one.

import { $, write } from "./dom.js";
import { say } from "./words.js";

// Long enough to copy the command. The next visitor should not find the dialog in the way.
const DIALOG_MS = 60_000;

let closing;
// The hashes that this browser saw before they were opened.
let promised = [];
let opened = null;
let verdict = "";

// Writes `text` with its first `length` letters large enough to compare from afar.
function writeCode(id, text, length) {
  if ($(id).textContent === text) return;
  $(id).replaceChildren(Object.assign(document.createElement("b"), { textContent: text.slice(0, length) }), text.slice(length));
}

// Browsers offer SHA-256 only to pages from loopback or over TLS. Elsewhere the page claims nothing.
async function verify({ seal, robot }) {
  if (!crypto.subtle || !promised.includes(seal.hash)) return;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(seal.text));
  const hash = [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const kept = robot === "none" || seal.text.startsWith(`${robot}:`);
  if (opened?.text === seal.text) verdict = kept && hash === seal.hash ? "verified" : "not_verified";
}

export function showSeals(state) {
  const seal = state?.last?.seal ?? null;
  document.body.classList.toggle("fair", Boolean(state?.hash));
  $("fair").hidden = !state?.hash;
  $("opened").hidden = !seal;
  if (state?.hash && promised[0] !== state.hash) promised = [state.hash, ...promised.slice(0, 3)];
  if (seal?.text !== opened?.text) {
    [opened, verdict] = [seal, ""];
    if (seal) verify(state.last);
  }
  writeCode("hash", state?.hash ?? "", 8);
  writeCode("seal-text", seal?.text ?? "", seal?.text.indexOf(":"));
  write("verified", verdict && say(verdict));
  $("verified").className = verdict;
}

// The dialog keeps its seal until it closes, however many rounds follow.
$("check-seal").onclick = () => {
  write("check-command", `printf ${opened.text} | sha256sum`);
  write("check-hash", opened.hash);
  $("check").showModal();
  clearTimeout(closing);
  closing = setTimeout(() => $("check").close(), DIALOG_MS);
};
