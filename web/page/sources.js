// The worker's sources of frames. Each yields a frame, which its taker closes, and its time in milliseconds.

// A source's own failure, with the scoreboard's word for it.
export class Failure extends Error {}

// `frames` is what openCamera gave.
export async function* camera(frames) {
  const reader = frames.getReader?.();
  const next = async () => {
    if (reader) return (await reader.read()).value;
    frames.postMessage(null);
    return new Promise((resolve) => (frames.onmessage = ({ data }) => resolve(data)));
  };
  for (let frame; (frame = await next()); ) yield [frame, frame.timestamp / 1000];
  throw new Failure("camera_lost");
}

export async function* video(file) {
  if (!self.VideoDecoder) throw new Failure("file_needs_https");
  const { ALL_FORMATS, BlobSource, Input, VideoSampleSink } = await import("./mediabunny.js");
  let count = 0;
  try {
    const track = await new Input({ source: new BlobSource(file), formats: ALL_FORMATS }).getPrimaryVideoTrack();
    // What comes before zero has been trimmed off.
    for await (const sample of new VideoSampleSink(track).samples(0)) {
      count += 1;
      yield [sample, sample.timestamp * 1000];
    }
  } catch (error) {
    console.warn(error);
    throw new Failure(count ? "damaged_file" : "bad_file");
  }
  if (!count) throw new Failure("bad_file");
}

export async function* demo(robot) {
  for (let index = 0, shot; (shot = robot.ask({ render: index })); index += 1) {
    const colorSpace = { fullRange: true, matrix: "smpte170m", primaries: "bt709", transfer: "iec61966-2-1" };
    const form = { format: "I420", codedWidth: shot.width, codedHeight: shot.height, timestamp: 0, colorSpace };
    yield [new VideoFrame(robot.pixels(shot.length), form), shot.t_ms];
  }
}

// Shows footage at its own speed. A slow device shows every frame too, in slow motion.
export async function* paced(frames) {
  let origin = -Infinity;
  for await (const [frame, timeMs] of frames) {
    origin = Math.max(origin, performance.now() - timeMs);
    await new Promise((resolve) => setTimeout(resolve, origin + timeMs - performance.now()));
    yield [frame, timeMs];
  }
}
