// Stands in for the scoreboard's connection to the program. The game runs in a worker, a new one for each source.

// It gives no module where the browser is too old, or the file does not come.
const compiled = fetch(new URL("roshambot.wasm", import.meta.url))
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes))
  .catch(console.warn);
let setWorded;
export const whenWorded = new Promise((resolve) => (setWorded = resolve));

let onState = () => {};
let listeners = {};
let worker = null;
let hasServos = false;
let state = null;
let picture = null;
let film = null;

const publish = () => onState({ ...state, operator: { pictures: [picture] } });

function receive(news) {
  if (news.pose) listeners.pose(news.pose);
  if (news.failure) listeners.failure(news.failure);
  if (news.film !== undefined) film = news.film;
  for (const event of news.events ?? []) {
    if (event.event === "wrist") listeners.wrist(event.to);
    dispatchEvent(new CustomEvent("roshambot", { detail: event }));
  }
  if (news.state && JSON.stringify(news.state) !== JSON.stringify(state)) {
    state = news.state;
    publish();
  }
  if (news.picture) {
    const old = picture;
    picture = news.picture;
    publish();
    old?.bitmap.close();
    // A page that is hidden or busy gets fewer pictures.
    requestAnimationFrame(() => worker?.postMessage({ wantsPicture: true }));
  }
}

// Takes functions for each `pose`, each turn of the `wrist`, and the word for a `failure`.
export const listen = (given) => (listeners = given);

// `message` names the `source`, and brings a camera's `frames` or a `file`.
export async function begin(message, transfer = []) {
  const own = (worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
  own.onmessage = ({ data }) => own === worker && receive(data);
  own.onerror = () => own === worker && listeners.failure("broken");
  onState(null, { tone: "", word: "loading" });
  const module = await compiled;
  if (own !== worker) return;
  if (!module || !self.VideoFrame) return listeners.failure("broken");
  own.postMessage({ module, hasServos, ...message }, transfer);
}

// `why` has the tone and the word of the banner.
export function end(why) {
  worker?.terminate();
  onState(null, why);
  picture?.bitmap.close();
  worker = state = picture = film = null;
}

export function setHasServos(has) {
  hasServos = has;
  worker?.postMessage({ request: { has_servos: has } });
}

// The rest is what the scoreboard asks of src/web/assets/link.js.

export const hasToken = () => false;

export const get = async (route) => (route === "film" ? structuredClone(film) : null);

export const control = async (action, value) => worker?.postMessage({ request: { control: { action, value } } });

export async function follow(given, prepare) {
  await prepare();
  onState = given;
  setWorded();
}
