"""Reads the tracks of `roshambot simulate --tracks`, and labels each sample with what its hand was doing."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .landmarks import CLASSES
from .storing import save_arrays

Table = NDArray[np.float32]

# The columns of a track. From SEEN on, they are 0 while the hand is out of sight.
TIME, MOTION_ENERGY, OTHERS, SEEN, X, Y, SIDE, SIZE, MARGIN, SCORE, MOVEMENT = range(11)
PROBABILITIES = slice(11, 16)
FINGERS = slice(16, 20)
# Whether another hand is near, and the fields of that neighbour.
NEAR, NEAR_X, NEAR_Y, NEAR_OPEN, NEAR_PACE = range(20, 25)
# Its labels. LANDING is the time of the throw that the sample belongs to, and UNTIL the end of its showing.
SHAPE, LANDING, OPENS, UNTIL, WIND_UP, STROKES = range(25, 31)
# How long it is until the next stroke of the wind-up lands, or 0 if none will.
NEXT_STROKE = 31
COLUMNS = 32
NOTHING = 3
# No step is shorter; see crates/core/src/sample.rs.
STEP_MS = 24
# A track is on the player's hand within this many sizes of it.
_ON_HAND = 0.55
_VERSIONS = (1, 2)
_GAMES_VERSION = 2


@dataclass
class Track:
    rows: Table
    # The stroke on which its player throws; 0 for no stroke, or no player.
    strokes: int
    lead_in: bool
    is_player: bool
    seed: int
    # The ids of the finder and the reader that made it, if they had any.
    detector: str | None


def row_of(sample: dict[str, Any]) -> list[float]:
    """A sample as the first columns of a track."""
    scene = [sample["t_us"] / 1000, sample["stir"], sample["others"]]
    seen = sample["seen"]
    if seen is None:
        return scene + [0.0] * (SHAPE - SEEN)
    reading = seen["reading"]
    place = [reading["square"]["centre"]["x"], reading["square"]["centre"]["y"], reading["square"]["side"]]
    found = [seen["size"], seen["margin"], seen["score"], seen["movement"]]
    near = seen.get("near")
    neighbour = (
        [1.0, near["offset"]["x"], near["offset"]["y"], near["open"], near["pace"]] if near else [0.0] * 5
    )
    return [*scene, 1.0, *place, *found, *reading["chances"], *reading["fingers"], *neighbour]


def by_hand(samples: Iterable[dict[str, Any]]) -> dict[int, list[list[float]]]:
    """Each hand's rows, after those of the unseen hand that it continues, with the frame's number last."""
    hands: dict[int, list[list[float]]] = {0: []}
    for sample in samples:
        if sample["hand"] not in hands:
            hands[sample["hand"]] = list(hands[0])
        hands[sample["hand"]].append([*row_of(sample), sample["frame"]])
    del hands[0]
    return hands


def _clips(path: Path) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    header: dict[str, Any] | None = None
    samples: list[dict[str, Any]] = []
    with path.open(encoding="utf-8-sig") as file:
        for line in map(json.loads, filter(str.strip, file)):
            if "tracks" not in line:
                samples.append(line)
                continue
            if line["tracks"] not in _VERSIONS:
                raise ValueError("another version")
            if header:
                yield header, samples
            header = line
            samples = []
    if header:
        yield header, samples


def _boxes(header: dict[str, Any]) -> Table:
    """[frames, hands, 4] in pixels; NaN for a hand out of the picture. Version 1 has only the player's."""
    if "boxes" in header:
        return np.array(header["boxes"], np.float32)[:, None]
    labels = [(frame, hand) for frame, hands in enumerate(header["frames"]) for hand in hands]
    boxes = np.full(
        (len(header["frames"]), 1 + max((hand["hand"] for _, hand in labels), default=0), 4), np.nan
    )
    for frame, hand in labels:
        boxes[frame, hand["hand"]] = hand["box"]
    return np.asarray(boxes * ([header["clip"]["width"], header["clip"]["height"]] * 2), np.float32)


def _owners(rows: Table, boxes: Table) -> NDArray[np.intp]:
    """The hand that each row, or else the last one in sight before it, is on; -1 for none."""
    away = np.linalg.norm(rows[:, None, X : Y + 1] - (boxes[..., :2] + boxes[..., 2:]) / 2, axis=2)
    away = np.nan_to_num(
        away / np.maximum(rows[:, None, SIDE], (boxes[..., 2:] - boxes[..., :2]).max(2)), nan=np.inf
    )
    owners = np.where((away.min(1) < _ON_HAND) & (rows[:, SEEN] > 0), away.argmin(1), -1)
    return owners[np.maximum.accumulate(np.arange(len(rows)) * (rows[:, SEEN] > 0))]


def _label(rows: Table, on_hand: NDArray[np.bool_], wind_ups: list[dict[str, Any]]) -> None:
    time = rows[:, TIME]
    seen = rows[:, SEEN] > 0
    for wind_up, following in zip_longest(wind_ups, wind_ups[1:]):
        thrown = wind_up["thrown"]
        landings = np.array(wind_up["landings_ms"])
        start = wind_up["from_ms"]
        end = thrown["formed_ms"] if thrown else wind_up["until_ms"] + 250
        if not thrown and following and following["from_ms"] < end + 700:
            end = following["from_ms"] + 150
        winding = on_hand & (time > start + 120) & (time < end)
        rows[winding, WIND_UP] = len(landings) > 0
        during = on_hand & (time > start) & (time <= max(end, wind_up["until_ms"]))
        rows[during, STROKES] = (time[during, None] > landings).sum(1)
        coming = during & (time < landings.max(initial=start))
        rows[coming, NEXT_STROKE] = landings[np.searchsorted(landings, time[coming])] - time[coming]
        if thrown is None:
            continue
        landed = thrown["formed_ms"]
        around = seen & (time > landed - 120) & (time < landed + 330)
        if (on_hand & around).sum() < max(1, 0.5 * around.sum()):
            continue
        # A throw shows from late in its last stroke, or from when the fingers start if there is no stroke.
        opens = min(landed - (230 if len(landings) else 0), thrown["onset_ms"] or landed)
        span = (time > opens - 100) & (time < wind_up["until_ms"] + 150) & (np.cumsum(seen) > 0)
        rows[span, SHAPE : UNTIL + 1] = CLASSES.index(thrown["shape"]), landed, opens, wind_up["until_ms"]


def write(tracks: list[Track], path: Path) -> None:
    """In a tenth of the room of their text. What was seen needs only half precision, and times need more."""
    columns = np.concatenate([np.zeros((0, COLUMNS), np.float32), *(track.rows for track in tracks)]).T.copy()
    facts = [
        (len(one.rows), one.strokes, one.lead_in, one.is_player, one.seed, one.detector) for one in tracks
    ]
    parts = {
        "time": columns[:MOTION_ENERGY],
        "seen": columns[MOTION_ENERGY:SHAPE].astype(np.float16),
        "labels": columns[SHAPE:],
    }
    save_arrays({"version": _GAMES_VERSION, "facts": json.dumps(facts), **parts}, path)


def _read_games(path: Path) -> list[Track]:
    stored = np.load(path)
    if stored.get("version") != _GAMES_VERSION:
        raise InputError(f"{path} is not from this version's `models/train --games`")
    facts = json.loads(stored["facts"].item())
    columns = np.concatenate([stored[part] for part in ("time", "seen", "labels")])
    tables = np.split(columns.T.copy(), np.cumsum([fact[0] for fact in facts], dtype=int))
    return [Track(rows, *fact[1:]) for rows, fact in zip(tables, facts, strict=False)]


def of_clip(header: dict[str, Any], samples: list[dict[str, Any]]) -> list[Track]:
    boxes = _boxes(header)
    wind_ups = header["wind_ups"]
    strokes = max((len(one["landings_ms"]) for one in wind_ups if one["thrown"]), default=0)
    tracks = []
    for listed in by_hand(samples).values():
        table = np.array(listed, np.float32)
        rows = np.pad(table[:, :-1], ((0, 0), (0, COLUMNS - SHAPE)))
        rows[:, SHAPE] = NOTHING
        owners = _owners(rows, boxes[table[:, -1].astype(int)])
        for hand in np.unique(owners):
            _label(rows, owners == hand, [one for one in wind_ups if one.get("hand", 0) == hand])
        is_player = bool((rows[:, SHAPE] != NOTHING).any())
        seed = header["clip"]["seed"]
        tracks.append(Track(rows, strokes, header["lead_in"], is_player, seed, header.get("detector")))
    return tracks


def read(path: Path) -> list[Track]:
    """A file of the program's, or a folder of those that `write` made."""
    if path.is_dir():
        return [track for file in sorted(path.glob("*.npz")) for track in _read_games(file)]
    try:
        return [track for clip in _clips(path) for track in of_clip(*clip)]
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"{path} is not from this version's `roshambot simulate --tracks`") from error
