// What to tell a visitor whose hand cannot be read. The words of a cause go by its name, as in `too_small`.

import { say } from "./words.js";

// A banner, or null. `state.advice` holds while a hand is held up badly, and for a while after a miss.
export const advice = ({ advice: cause }) => (cause ? ["advice", say(cause), say(`${cause}_how`)] : null);
