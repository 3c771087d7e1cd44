from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, final

from numpy.typing import NDArray

from roshambot._results import Move, Round, Shape, Sighting, Update

__all__ = ["Robot", "SerialHand", "Vision", "__version__", "resolve"]
__version__: str

# It must hold uint8, but OpenCV's stubs do not promise that.
_Picture: TypeAlias = NDArray[Any]
_Path: TypeAlias = str | PathLike[str]

class _Hand(Protocol):
    def show(self, move: Move, /) -> object: ...

@final
class Robot:
    def __new__(
        cls,
        *,
        mode: Literal["throw", "react", "fair"] | None = None,
        certainty: float | None = None,
        play_area: Sequence[float] | None = None,
        strokes: int | None = None,
        lead_in: bool | None = None,
        model: _Path | None = None,
        seed: int | None = None,
        wrist_travel_ms: float | None = None,
        camera_delay_ms: float | None = None,
    ) -> Robot: ...
    def step(self, picture: _Picture, t_ms: float, hand: _Hand | None = None) -> Update: ...
    def finish(self) -> Round | None: ...
    def reset(self) -> None: ...
    @property
    def _native_step_us(self) -> float: ...

@final
class Vision:
    def __new__(cls, *, model: _Path | None = None) -> Vision: ...
    def look(self, picture: _Picture) -> Sighting: ...

@final
class SerialHand:
    def __new__(cls, hand: str, *, settings: _Path | None = None) -> SerialHand: ...
    def show(self, move: Move, /) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> SerialHand: ...
    def __exit__(self, *_exception: object) -> None: ...

def resolve(first: Shape, second: Shape) -> Literal["win", "lose", "tie"]: ...
