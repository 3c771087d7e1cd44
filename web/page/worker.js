// Plays one source to its end. A pose is posted the moment that it is decided, and the news and the picture after it.

import { Robot } from "./robot.js";
import { Failure, camera, demo, paced, video } from "./sources.js";

const PICTURE_WIDTH = 640;
// The least time between pictures, so about 30 a second.
const PICTURE_GAP_MS = 28;

// They wait for a frame's turn, since the module's memory must not move while one is being copied into it.
const requests = [];
let wantsPicture = true;
let picturedMs = -Infinity;

async function sendPicture(image, { width, height }, box) {
  const scale = Math.min(1, PICTURE_WIDTH / width);
  const bitmap = await createImageBitmap(image, { resizeWidth: Math.ceil(width * scale), resizeHeight: Math.ceil(height * scale) });
  postMessage({ picture: { bitmap, box } }, [bitmap]);
}

async function play({ module, hasServos, source, frames, file }) {
  const robot = await Robot.start(module, (pose) => postMessage({ pose }));
  robot.ask({ has_servos: hasServos });
  robot.ask({ start: source });
  let index = 0;
  let firstMs;
  let lastMs = -Infinity;
  for await (const [frame, timeMs] of source === "live" ? camera(frames) : paced(file ? video(file) : demo(robot))) {
    if (timeMs > lastMs) {
      const arrived = performance.now();
      const { layout, image } = await robot.load(frame);
      firstMs ??= timeMs;
      lastMs = timeMs;
      const loaded = performance.now();
      const news = robot.ask({ step: { layout, index, t_ms: timeMs - firstMs, waited_ms: loaded - arrived } });
      performance.measure("step", { start: loaded });
      index += 1;
      postMessage(news);
      for (const request of requests.splice(0)) postMessage(robot.ask(request) ?? {});
      if (wantsPicture && timeMs - picturedMs >= PICTURE_GAP_MS) {
        wantsPicture = false;
        picturedMs = timeMs;
        await sendPicture(image, layout, news.box);
      }
      // These show in a profiler, and web/bench observes them.
      performance.measure("frame", { start: arrived });
      performance.clearMeasures();
    }
    frame.close();
  }
  postMessage(robot.ask("finish"));
}

onmessage = ({ data }) => {
  if (data.request) requests.push(data.request);
  if (data.wantsPicture) wantsPicture = true;
  if (!data.module) return;
  play(data).catch((error) => {
    console.warn(error);
    postMessage({ failure: error instanceof Failure ? error.message : "broken" });
  });
};
