"""Neither Debian nor conda-forge has rclpy, so this runs the node's own code with a stand-in for ROS."""

import array
import runpy
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest
from clips import EXAMPLES, decoded, expected

CONVERSIONS = {
    "mono8": cv2.COLOR_BGR2GRAY,
    "bgr8": cv2.COLOR_BGRA2BGR,
    "bgra8": cv2.COLOR_BGR2BGRA,
    "rgb8": cv2.COLOR_BGR2RGB,
    "rgba8": cv2.COLOR_BGR2RGBA,
}
MOVES = [command["move"] for command in expected("paper-30", "command")]


def images(encoding):
    """The fields of sensor_msgs/Image, with padded rows."""
    for bgr, t_ms in decoded("paper-30.mp4"):
        rows = np.pad(cv2.cvtColor(bgr, CONVERSIONS[encoding]).reshape(len(bgr), -1), [(0, 0), (0, 5)])
        stamp = SimpleNamespace(sec=1_800_000_000 + int(t_ms // 1000), nanosec=round(t_ms % 1000 * 1e6))
        yield SimpleNamespace(
            header=SimpleNamespace(stamp=stamp),
            height=bgr.shape[0],
            width=bgr.shape[1],
            encoding=encoding,
            step=rows.shape[1],
            data=array.array("B", rows.tobytes()),
        )


@pytest.fixture
def spin(monkeypatch):
    """Runs the node until it has had these messages and an interrupt, and returns its moves and logger."""
    ros = MagicMock(String=SimpleNamespace, ExternalShutdownException=InterruptedError)
    for module in "rclpy", "rclpy.executors", "rclpy.node", "rclpy.qos", "sensor_msgs.msg", "std_msgs.msg":
        monkeypatch.setitem(sys.modules, module, ros)

    def run(messages):
        def deliver(node):
            _, topic, callback, _ = node.create_subscription.call_args.args
            assert topic == "image"
            for message in messages:
                callback(message)
            raise KeyboardInterrupt

        ros.spin = deliver
        runpy.run_path(str(EXAMPLES / "ros_node.py"), run_name="__main__")
        node = ros.create_node.return_value
        published = node.create_publisher.return_value.publish.call_args_list
        return [call.args[0].data for call in published], node.get_logger()

    return run


@pytest.mark.parametrize("encoding", CONVERSIONS)
def test_images_become_moves(spin, encoding):
    assert spin(images(encoding))[0] == MOVES


def test_a_bag_that_loops_is_played_again(spin):
    assert spin([*images("bgr8"), *images("bgr8")])[0] == MOVES * 2


def test_an_unknown_encoding_is_logged(spin):
    moves, log = spin([SimpleNamespace(encoding="bayer_rggb8")])
    assert moves == [] and "bayer_rggb8" in log.error.call_args.args[0]
