// The connection to roshambot, which comes back by itself after a restart.

// The server sends at least once a second, so this much silence means a dead link.
const SILENCE_MS = 4000;
const RETRY_MS = 1000;
// A control that has waited this long is withdrawn, or it could act when nobody expects it. A stop never is.
const CONTROL_MS = 2000;

export const hasToken = () => Boolean(localStorage.getItem("token"));

// An empty token signs out.
export function setToken(token) {
  localStorage.setItem("token", token.trim());
  location.reload();
}

// The token comes in the link's fragment, which a browser never sends. It is then taken out of the
// address bar, where every visitor could read it.
function takeToken() {
  // A plus is part of a token, and no space.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token")?.trim();
  if (given === undefined) return;
  if (given && given !== "YOUR-TOKEN") localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.search);
}
takeToken();
addEventListener("hashchange", () => {
  takeToken();
  location.reload();
});

// Signing in or out in one tab does so in all.
addEventListener("storage", ({ key }) => (key === "token" || key === null) && location.reload());

async function call(route, options = {}) {
  const headers = { "Content-Type": "application/json" };
  const token = localStorage.getItem("token");
  // This changes no valid token, and lets a wrong one into a header, to be refused.
  if (token) headers.Authorization = `Bearer ${encodeURI(token)}`;
  const response = await fetch(`/api/${route}`, { ...options, headers });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (route) => (await call(route)).json();

export const control = (action, value) =>
  call("control", {
    method: "POST",
    body: JSON.stringify({ action, value }),
    signal: action === "stop" ? null : AbortSignal.timeout(CONTROL_MS),
  });

// Calls `onState` with each new state, and with null while there is no connection. Each connection
// first awaits `prepare`. A hidden tab lets go, since a browser has only six connections to a host, and Stop needs one.
export async function follow(onState, prepare) {
  for (;;) {
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    const abort = new AbortController();
    document.addEventListener("visibilitychange", () => abort.abort(), { signal: abort.signal });
    let watchdog;
    try {
      await prepare?.();
      watchdog = setTimeout(() => abort.abort(), SILENCE_MS);
      const response = await call("live", { signal: abort.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let partial = "";
      for (let chunk; !(chunk = await reader.read()).done; ) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => abort.abort(), SILENCE_MS);
        const lines = (partial + chunk.value).split("\n");
        partial = lines.pop();
        if (lines.length) onState(JSON.parse(lines.at(-1)));
      }
    } catch (error) {
      console.warn(error);
    }
    clearTimeout(watchdog);
    abort.abort();
    onState(null);
    if (!document.hidden) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
