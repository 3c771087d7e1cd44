// The scoreboard's controls on a page with no program behind it: what to play, and a hand on a serial port.

import { openCamera } from "./camera.js";
import { $, bindKeys, write } from "./dom.js";
import { begin, end, listen, setHasServos, whenWorded } from "./link.js";
import { SerialHand } from "./serial-hand.js";
import { say } from "./words.js";

const SOURCES = ["camera", "demo", "file"];

const hand = new SerialHand(() => {
  setHasServos(hand.isOpen);
  showHand();
});
let chosen = null;
// Aborts when its source makes way for another, or fails.
let playing = new AbortController();

function showSources() {
  SOURCES.forEach((source) => ($(`use-${source}`).ariaPressed = source === chosen));
  const home = chosen ? $("controls") : document.querySelector("footer");
  if ($("sources").parentNode !== home) home[chosen ? "prepend" : "append"]($("sources"));
}

function showHand() {
  $("hand").hidden = !navigator.serial;
  $("stop").hidden = !hand.isOpen;
  $("stop").classList.toggle("stopped", hand.isStopped);
  write("connect", say(hand.isOpen ? "disconnect" : "connect"));
  write("stop", say(hand.isStopped ? "resume" : "stop"));
  write("note", say(hand.note ?? "privacy"));
}

// Ends what is playing. `word` says why on the scoreboard.
function halt(word, tone = "fault") {
  playing.abort();
  playing = new AbortController();
  end({ tone, word });
  hand.rest();
  chosen = null;
  showSources();
}

function play(source, message, transfer) {
  chosen = source;
  showSources();
  begin(message, transfer);
}

async function useCamera() {
  halt("camera_asked", "");
  const { signal } = playing;
  const { failure, frames } = await openCamera(signal, () => halt("camera_lost"));
  if (signal.aborted) return;
  if (failure) return halt(failure);
  play("camera", { source: "live", frames }, [frames]);
}

listen({ pose: (pose) => hand.show(pose), wrist: (to) => hand.moveWrist(to), failure: halt });
await whenWorded;

$("use-camera").onclick = useCamera;
$("use-demo").onclick = () => {
  halt("loading", "");
  play("demo", { source: "demo" });
};
$("use-file").onclick = () => $("file").click();
$("file").onchange = () => {
  const [file] = $("file").files;
  if (!file) return;
  halt("loading", "");
  play("file", { source: "replay", file });
  // The same file may be chosen again.
  $("file").value = "";
};
$("connect").onclick = () => (hand.isOpen ? hand.close() : hand.open());
$("stop").onclick = () => (hand.isStopped ? hand.resume() : hand.stop());
// A click must not leave the space bar, which counts a player in, pressing a button such as Resume.
addEventListener("click", (event) => event.detail && event.target.closest("#sources, #hand") && event.target.blur());
$("language").addEventListener("change", showHand);
bindKeys({ escape: () => hand.stop() });
showHand();
useCamera();
