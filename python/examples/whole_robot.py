"""A whole robot: python whole_robot.py 0 maestro:COM3. With no hardware, give it a video file and `sim`."""

import itertools
import sys
import time

import cv2
import roshambot

if len(sys.argv) != 3:
    sys.exit(__doc__)
is_live = sys.argv[1].isdigit()
camera = cv2.VideoCapture(int(sys.argv[1]) if is_live else sys.argv[1])
if not camera.isOpened():
    sys.exit(f"cannot open {sys.argv[1]}; give a camera's number or a video file")
robot = roshambot.Robot()
frames = itertools.count()
with roshambot.SerialHand(sys.argv[2]) as hand:
    while (picture := camera.read()[1]) is not None:
        seconds = time.perf_counter() if is_live else next(frames) / camera.get(cv2.CAP_PROP_FPS)
        if ended := robot.step(picture, 1000 * seconds, hand).round:
            print(f"human {ended.human}, robot {ended.robot}, result: {ended.result}")
