"""Plots the forecast through a video's first round: python plot_forecast.py VIDEO PLOT.png"""

import sys

import cv2
import roshambot
from matplotlib.figure import Figure

COLOURS = {"wind_up": "0.6", "rock": "tab:red", "paper": "tab:blue", "scissors": "tab:green"}


def first_round(video: str) -> tuple[list[roshambot.Forecast], roshambot.Round | None]:
    frames = cv2.VideoCapture(video)
    if not frames.isOpened():
        sys.exit(f"cannot open {video}; give a video file")
    robot = roshambot.Robot()
    forecasts = []
    while (picture := frames.read()[1]) is not None:
        # OpenCV 4.6 gives a file's last frames a CAP_PROP_POS_MSEC of 0.
        number = frames.get(cv2.CAP_PROP_POS_FRAMES) - 1
        update = robot.step(picture, 1000 * number / frames.get(cv2.CAP_PROP_FPS))
        if update.forecast:
            forecasts.append(update.forecast)
        if update.round:
            return forecasts, update.round
    return forecasts, robot.finish()


def plot(forecasts: list[roshambot.Forecast], ended: roshambot.Round) -> Figure:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel="time (ms)", ylabel="probability")
    axes.set_title(f"human {ended.human}, robot {ended.robot}")
    times = [forecast.t_ms for forecast in forecasts]
    for name, colour in COLOURS.items():
        axes.plot(times, [getattr(forecast, name) for forecast in forecasts], color=colour, label=name)
    if ended.commit_ms is not None and ended.lead_ms is not None:
        axes.axvline(ended.commit_ms, color="black", linestyle="--", label="robot commits")
        axes.axvline(ended.commit_ms + ended.lead_ms, color="black", linestyle=":", label="human lands")
    figure.legend(loc="outside right center")
    return figure


if len(sys.argv) != 3:
    sys.exit(__doc__)
forecasts, ended = first_round(sys.argv[1])
if ended is None:
    sys.exit(f"{sys.argv[1]} shows no round; give a video of a whole throw")
plot(forecasts, ended).savefig(sys.argv[2])
