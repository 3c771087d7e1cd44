"""A robot that wins rock-paper-scissors: it reads the throw in mid-air, and answers before it lands."""

from roshambot._native import Robot, SerialHand, Vision, __version__, resolve
from roshambot._results import Cause, Forecast, Move, Round, Seen, Shape, Sighting, Update

__all__ = [
    "Cause",
    "Forecast",
    "Move",
    "Robot",
    "Round",
    "Seen",
    "SerialHand",
    "Shape",
    "Sighting",
    "Update",
    "Vision",
    "__version__",
    "resolve",
]
