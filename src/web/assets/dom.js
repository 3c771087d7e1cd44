// What every page does to its elements.

export const $ = (id) => document.getElementById(id);
export const element = (tag, textContent = "") => Object.assign(document.createElement(tag), { textContent });

// Sets text only when it changes, so that screen readers announce it once.
export function write(id, text) {
  if ($(id).textContent !== String(text)) $(id).textContent = text;
}

// Runs `actions[key]` when that key is pressed by itself. A control keeps the keys that type or press, but not Escape.
export function bindKeys(actions) {
  addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const types = event.key.length === 1;
    const taken = types && event.target.matches(event.key === " " ? "input, select, button" : "input, select");
    if (!action || taken || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    Promise.resolve(action()).catch(console.warn);
  });
}
