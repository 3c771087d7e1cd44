// The visitor's camera, as frames for the worker.

const WANTED = { facingMode: "user", width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 60 } };
const FAILURES = { NotAllowedError: "camera_refused", SecurityError: "camera_refused", NotFoundError: "no_camera" };

// Where a track gives no frames itself, a hidden video does. The worker asks for each one on the port that this
// returns, and gets the newest.
function framesOfVideo(stream, signal) {
  const { port1: port, port2: farEnd } = new MessageChannel();
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
  let capturedMs = null;
  let isWanted = false;
  const send = () => {
    if (!isWanted || capturedMs === null) return;
    const frame = new VideoFrame(video, { timestamp: Math.round(1000 * capturedMs) });
    port.postMessage(frame, [frame]);
    capturedMs = null;
    isWanted = false;
  };
  video.requestVideoFrameCallback(function note(now, { captureTime, presentationTime }) {
    if (signal.aborted) return;
    video.requestVideoFrameCallback(note);
    capturedMs = captureTime ?? presentationTime;
    send();
  });
  port.onmessage = () => {
    isWanted = !signal.aborted;
    send();
  };
  video.play().catch(console.warn);
  return farEnd;
}

// Gives `frames` to transfer to the worker, or the word for a `failure`. The camera is released when `signal` aborts.
export async function openCamera(signal, onLost) {
  if (!isSecureContext) return { failure: "camera_needs_https" };
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: WANTED });
  } catch (error) {
    return { failure: FAILURES[error.name] ?? "camera_lost" };
  }
  const [track] = stream.getVideoTracks();
  if (signal.aborted) return track.stop() ?? {};
  signal.addEventListener("abort", () => track.stop());
  track.onended = onLost;
  // With room for one frame, a newer one takes its place.
  if (self.MediaStreamTrackProcessor) return { frames: new MediaStreamTrackProcessor({ track, maxBufferSize: 1 }).readable };
  return HTMLVideoElement.prototype.requestVideoFrameCallback ? { frames: framesOfVideo(stream, signal) } : { failure: "broken" };
}
