"""Reads the frames of a photo or a video."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from .errors import InputError

Picture = cv2.typing.MatLike
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp")


def frames(path: Path) -> Iterator[Picture]:
    """In blue, green and red. A photo is a clip of one frame."""
    if not path.is_file():
        raise InputError(f"{path} is missing; restore it or remove it from the set")
    if path.suffix.lower() in PHOTO_SUFFIXES:
        photo = cv2.imread(str(path))
        if photo is None:
            raise InputError(f"{path} is not a picture; restore it or remove it from the set")
        yield photo
        return
    capture = cv2.VideoCapture(str(path))
    if not capture.isOpened():
        raise InputError(f"{path} is not a video; restore it or remove it from the set")
    while (read := capture.read())[0]:
        yield read[1]
