"""What the native module returns, named as in the program's JSON. src/results.rs fills fields in order."""

from dataclasses import dataclass
from typing import Literal

Shape = Literal["rock", "paper", "scissors"]
Move = Literal[Shape, "ready", "rest"]
Seen = Literal[Shape, "other", "none"]
Cause = Literal["too_small", "too_dark", "cut_off", "unclear"]


@dataclass(slots=True)
class Forecast:
    """What the player's hand is about to do, as of one picture."""

    t_ms: float
    frame: int
    rock: float
    """The probability that it is in the last stroke of a rock, or still shows the rock that it threw."""
    paper: float
    scissors: float
    """What the three shapes leave is the probability that it is throwing nothing."""
    wind_up: float
    """The probability that it is winding up."""
    strokes: float
    """How many strokes of this wind-up have landed."""
    lands_in_ms: float
    """If it is throwing, how long until it lands in its shape; negative once it has."""


@dataclass(slots=True)
class Round:
    """A finished round."""

    t_ms: float
    """When it was judged."""
    human: Seen
    """The shape that the human's hand landed in, or "none"."""
    robot: Seen
    result: Literal["robot", "human", "tie", "void"]
    lead_ms: float | None
    """How long before the human's hand landed the last move went out; negative means after."""
    commit_ms: float | None
    """When the last move went out."""


@dataclass(slots=True)
class Update:
    """What a picture led to. If it has a round and a move, the round ended first."""

    t_ms: float
    frame: int
    """Counts the pictures from 0."""
    move: Move | None
    """The pose that the robot's hand should take now."""
    seen: Seen | None
    """With a move, what the human was taken to show."""
    round: Round | None
    """A round that has just been judged."""
    forecast: Forecast | None
    """There is one whenever the player's hand is seen."""
    missed: Cause | None
    """Why a try has just ended with no judged round. It may come with a void one."""
    advice: Cause | None
    """What is wrong with the hand that is being held up, for as long as it is."""
    wrist: Literal["up", "down"] | None
    """Where a wrist should go now, after any move. It needs `wrist_travel_ms`, or a SerialHand's."""


@dataclass(slots=True)
class Sighting:
    """What a picture shows."""

    shape: Seen
    confidence: float
    """From 0 to 1."""
    box: tuple[float, float, float, float] | None
    """The hand's left, top, right and bottom, in pixels."""
