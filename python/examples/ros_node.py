"""A ROS 2 node, from sensor_msgs/Image on `image` to each move as a std_msgs/String on `move`.

python3 ros_node.py --ros-args --remap image:=/camera/image_raw
"""

import contextlib

import numpy as np
import rclpy
import roshambot
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import String

# The bytes in a pixel, and which of them make grey or BGR.
ENCODINGS = {
    "mono8": (1, slice(0, 1)),
    "bgr8": (3, slice(0, 3)),
    "bgra8": (4, slice(0, 3)),
    "rgb8": (3, slice(2, None, -1)),
    "rgba8": (4, slice(2, None, -1)),
}
# After a longer silence, the round in progress is abandoned.
LONGEST_GAP_MS = 500


class Player:
    def __init__(self, node: Node) -> None:
        self.robot = roshambot.Robot()
        self.last_ms = 0.0
        self.log = node.get_logger()
        self.moves = node.create_publisher(String, "move", 1)
        newest_only = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(Image, "image", self.watch, newest_only)

    def watch(self, image: Image) -> None:
        if image.encoding not in ENCODINGS:
            remedy = f"set the camera to one of {', '.join(ENCODINGS)}"
            self.log.error(f"cannot read {image.encoding} images; {remedy}", throttle_duration_sec=5)
            return
        depth, channels = ENCODINGS[image.encoding]
        shape = (image.height, image.width, depth)
        pixels = np.ndarray(shape, np.uint8, image.data, strides=(image.step, depth, 1))
        t_ms = image.header.stamp.sec * 1e3 + image.header.stamp.nanosec / 1e6
        # Time goes backwards when a bag loops or a simulator restarts.
        if not 0 <= t_ms - self.last_ms <= LONGEST_GAP_MS:
            self.robot.reset()
        self.last_ms = t_ms
        if ended := self.robot.step(pixels[..., channels], t_ms, self).round:
            self.log.info(f"human {ended.human}, robot {ended.robot}, result: {ended.result}")

    def show(self, move: roshambot.Move) -> None:
        """The robot calls this the moment that it has decided."""
        self.moves.publish(String(data=move))


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("roshambot")
    Player(node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
    node.destroy_node()
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
