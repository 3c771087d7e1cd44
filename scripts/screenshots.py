"""Films `roshambot demo --web` in headless Chromium, for scripts/screenshots."""

import base64
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

PATIENCE_MS = 300_000
MAX_GIF_BYTES = 1_000_000
MAX_GIF_S = 6
GIF_FILTER = (
    "fps=12,scale=640:-1:flags=area,hqdn3d=0:0:12:12,split[a][b];[a]palettegen=max_colors=64[p];"
    "[b][p]paletteuse=dither=none:diff_mode=rectangle"
)


def visit(page: Page, link: str, width: int, height: int) -> None:
    page.set_viewport_size({"width": width, "height": height})
    page.goto(link)


def wait_until(page: Page, condition: str) -> None:
    """Wait for a JavaScript condition, in which `text(id)` is an element's text."""
    test = f"() => ((text) => {condition})((id) => document.getElementById(id)?.textContent)"
    page.wait_for_function(test, polling=20, timeout=PATIENCE_MS)


def film(page: Page, link: str) -> list[tuple[float, bytes]]:
    """Two rounds, as PNG pictures with their times in seconds."""
    frames: list[tuple[float, bytes]] = []
    devtools = page.context.new_cdp_session(page)

    def keep(frame: dict[str, Any]) -> None:
        frames.append((frame["metadata"]["timestamp"], base64.b64decode(frame["data"])))
        devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    devtools.on("Page.screencastFrame", keep)
    visit(page, link, 800, 450)
    wait_until(page, "text('total-robot') >= 1 && text('headline') === 'This is a demo'")
    devtools.send("Page.startScreencast", {"format": "png", "everyNthFrame": 2})
    wait_until(page, "text('total-robot') >= 3 && text('headline') === 'This is a demo'")
    devtools.send("Page.stopScreencast")
    return frames


def write_gif(frames: list[tuple[float, bytes]], folder: Path, gif: Path) -> None:
    # A busy machine plays the demo slowly, which would make the animation long and large.
    scale = min(1, MAX_GIF_S / (frames[-1][0] - frames[0][0]))
    lines = []
    for number, ((shown, png), (replaced, _)) in enumerate(pairwise(frames)):
        (folder / f"{number}.png").write_bytes(png)
        lines.append(f"file {number}.png\nduration {max((replaced - shown) * scale, 0.001):.3f}\n")
    (folder / "frames.txt").write_text("".join(lines))
    source = ["-f", "concat", "-i", str(folder / "frames.txt")]
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *source, "-vf", GIF_FILTER, str(gif)], check=True
    )
    print(f"{gif}: {gif.stat().st_size} bytes, from {len(frames)} frames")
    if gif.stat().st_size > MAX_GIF_BYTES:
        sys.exit("the animation is too large for a README; lower its size or rate in GIF_FILTER")


def shoot(page: Page, robot: "subprocess.Popen[str]", link: str, images: Path) -> None:
    visit(page, f"{link}operator", 1100, 1090)
    wait_until(page, "text('latency')?.includes('typically') && text('status') === 'Demo' && text('tries')")
    page.screenshot(path=images / "operator.png", full_page=True)

    visit(page, link, 1280, 720)
    rounds = "['robot', 'human', 'tie'].reduce((sum, side) => sum + Number(text(`total-${side}`)), 0)"
    wait_until(
        page,
        "text('robot-shape') === 'scissors' && text('headline').startsWith('Robot wins') && "
        f"document.getElementById('replay').dataset.round >= {rounds}",
    )
    # The player would be winding up again by the time that the slow motion reaches its mark.
    robot.send_signal(signal.SIGSTOP)
    wait_until(page, "text('film-mark') === 'The robot knew here'")
    page.screenshot(path=images / "scoreboard.png")


def main(program: str, images: Path) -> None:
    images.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        # The page's policy forbids the evaluation by which Playwright waits.
        page = browser.new_page(locale="en", reduced_motion="reduce", bypass_csp=True)
        demo = [program, "demo", "--web", "0"]
        with subprocess.Popen(demo, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as robot:
            try:
                assert robot.stderr
                message = robot.stderr.readline()
                link = re.search(r"http://\S+/", message) or sys.exit(message)
                frames = film(page, link[0])
                shoot(page, robot, link[0], images)
            finally:
                robot.kill()
        write_gif(frames, Path(folder), images / "demo.gif")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
