"""Times the page's worker, for web/bench. Every video is played at 640x360."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 640
HEIGHT = 360
MOST_SLOWDOWN = 6
MOST_BYTES = 5_000_000
OBSERVE = """() => {
    self.spans = [];
    const observer = new PerformanceObserver((list) => spans.push(...list.getEntries()));
    observer.observe({type: "measure"});
}"""


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object, **__: object) -> None:
        pass


def join(videos: list[str], fps: int, path: Path) -> int:
    """Writes them as one YUV4MPEG2 file, and returns its count of frames."""
    fit = f"scale={WIDTH}:{HEIGHT},setsar=1,fps={fps}"
    graph = "".join(f"[{at}:v]{fit}[v{at}];" for at in range(len(videos)))
    graph += "".join(f"[v{at}]" for at in range(len(videos))) + f"concat=n={len(videos)}"
    inputs = [word for video in videos for word in ("-i", video)]
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error", "-y", *inputs, "-filter_complex", graph]
    subprocess.run([*ffmpeg, "-pix_fmt", "yuv420p", path], check=True)
    return path.stat().st_size // (WIDTH * HEIGHT * 3 // 2)


def natively(program: str, clip: Path, fps: int) -> list[float]:
    raw = subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", "-i", clip, "-f", "rawvideo", "-"])
    with tempfile.TemporaryFile() as frames:
        frames.write(raw)
        frames.seek(0)
        printed = subprocess.check_output([program, str(WIDTH), str(HEIGHT), str(fps)], stdin=frames)
    return [float(line) for line in printed.split()]


def in_chromium(link: str, clip: Path, seconds: float) -> dict[str, list[float]]:
    """The worker's milliseconds for each `step`, and for each whole `frame`, with `clip` as the webcam."""
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*flags, f"--use-file-for-fake-video-capture={clip}"],
        )
        page = browser.new_page(viewport={"width": 844, "height": 390}, reduced_motion="reduce")
        with page.expect_worker() as started:
            page.goto(link)
        # The clip goes round, so a wait for the module to be compiled loses none of it.
        time.sleep(3)
        started.value.evaluate(OBSERVE)
        time.sleep(seconds)
        spans = started.value.evaluate("spans.map(({name, duration}) => [name, duration])")
    return {wanted: [ms for name, ms in spans if name == wanted] for wanted in ("step", "frame")}


def main() -> None:
    (site, program, *videos) = sys.argv[1:]
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    link = f"http://127.0.0.1:{server.server_port}/"
    size = sum(file.stat().st_size for file in Path(site).rglob("*") if file.is_file())
    print(f"the whole site: {size / 1e6:.2f} MB, uncompressed")

    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "clip.y4m"
        # At this rate every frame has a search. Browsers coarsen their clocks, so means are compared.
        seconds = join(videos, 30, clip) / 30
        native = statistics.mean(natively(program, clip, 30))
        step = statistics.mean(in_chromium(link, clip, seconds)["step"])
        print(f"a step with a search: {step:.2f} ms, and {native:.2f} natively; {step / native:.1f} times")

        seconds = join(videos, 60, clip) / 60
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        frames = in_chromium(link, clip, seconds)["frame"]
    fps = len(frames) / seconds
    print(f"the whole browser on one core: {fps:.1f} of 60 fps, {statistics.mean(frames):.2f} ms a frame")
    sys.exit(size >= MOST_BYTES or step > MOST_SLOWDOWN * native or fps < 59)


if __name__ == "__main__":
    main()
