"""A whole robot: python whole_robot.py 0 maestro:COM3. With no hardware, give it a video file and `sim`."""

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
with roshambot.SerialHand(sys.argv[2]) as hand:
    while (picture := camera.read()[1]) is not None:
        t_ms = 1000 * time.perf_counter() if is_live else camera.get(cv2.CAP_PROP_POS_MSEC)
        if ended := robot.step(picture, t_ms, hand).round:
            print(f"human {ended.human}, robot {ended.robot}, result: {ended.result}")
