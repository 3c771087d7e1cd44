"""Skinned hand models: the glTF mesh, and a hand of capsules on the same skeleton.

Joints are WebXR's: the wrist, four for the thumb, five for each finger. In a joint's frame -Z runs
along the bone and +Y out of the back of the hand. Lengths are in metres.
"""

import json
import math
import struct
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

JOINTS = 25
PARENTS = [0 if joint in (0, 1, 5, 10, 15, 20) else joint - 1 for joint in range(JOINTS)]
# The joints that match MediaPipe's 21 landmarks: all but the fingers' metacarpals.
LANDMARKS = [joint for joint in range(JOINTS) if joint not in (5, 10, 15, 20)]
TIPS = [4, 9, 14, 19, 24]


@dataclass
class Rig:
    """A surface in the wrist's frame, and the 4x4 rest transform of each joint."""

    vertices: Tensor
    normals: Tensor
    faces: Tensor
    weights: Tensor
    rest: Tensor

    def joined(self, other: "Rig") -> "Rig":
        return Rig(
            torch.cat([self.vertices, other.vertices]),
            torch.cat([self.normals, other.normals]),
            torch.cat([self.faces, other.faces + len(self.vertices)]),
            torch.cat([self.weights, other.weights]),
            self.rest,
        )


def rotation(axis: int, angle: Tensor) -> Tensor:
    """4x4 rotations about X, Y or Z, one for each angle."""
    matrix = torch.eye(4).repeat(*angle.shape, 1, 1)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix[..., first, first] = matrix[..., second, second] = angle.cos()
    matrix[..., second, first], matrix[..., first, second] = angle.sin(), -angle.sin()
    return matrix


def _capsule(rest: Tensor, joint: int, ends: Tensor, radii: tuple[float, float], wide: float = 1) -> Rig:
    """A tapered capsule between two points, carried by `joint`; `wide` stretches it sideways."""
    around, cap = 10, 4
    axis = torch.nn.functional.normalize(ends[1] - ends[0], dim=0)
    up = torch.nn.functional.normalize(torch.linalg.cross(axis, rest[joint, :3, 0]), dim=0)
    side = torch.linalg.cross(up, axis)
    latitude = torch.cat([torch.linspace(-math.pi / 2, 0, cap), torch.linspace(0, math.pi / 2, cap)])
    longitude = torch.arange(around)[None, :, None] * 2 * math.pi / around
    along, ring = latitude.sin()[:, None, None] * axis, latitude.cos()[:, None, None]
    normals = along + ring * (longitude.cos() * side + longitude.sin() * up)
    offsets = along + ring * (longitude.cos() * side * wide + longitude.sin() * up)
    radius = torch.tensor(radii).repeat_interleave(cap)[:, None, None]
    vertices = (ends.repeat_interleave(cap, 0)[:, None] + radius * offsets).reshape(-1, 3)
    faces = []
    for row in range(0, (2 * cap - 1) * around, around):
        for column in range(around):
            here, beside = row + column, row + (column + 1) % around
            faces += [[here, beside, here + around], [beside, beside + around, here + around]]
    weights = torch.zeros(len(vertices), JOINTS)
    weights[:, joint] = 1
    return Rig(vertices, normals.reshape(-1, 3), torch.tensor(faces), weights, rest)


def _forearm(rest: Tensor) -> Rig:
    return _capsule(rest, 0, torch.tensor([[0, 0, -0.004], [0, 0, 0.06]]), (0.0185, 0.021), wide=1.42)


def _own_skeleton() -> Tensor:
    """An adult right hand, lying flat."""
    rest = torch.eye(4).repeat(JOINTS, 1, 1)
    turn = torch.tensor([0.62, -0.42, 1.0])
    thumb = rotation(1, turn[0]) @ rotation(0, turn[1]) @ rotation(2, turn[2])
    thumb[:3, 3] = torch.tensor([-0.022, -0.014, -0.03])
    chains: list[tuple[int, Tensor, tuple[float, ...]]] = [(1, thumb, (0.036, 0.033, 0.018))]
    fingers = [(-0.011, 0.21, 0.064, 1.0), (-0.002, 0.02, 0.064, 1.08), (0.007, -0.17, 0.06, 1.0)]
    for finger, (x, fan, palm, scale) in enumerate([*fingers, (0.017, -0.33, 0.054, 0.8)]):
        base = rotation(1, torch.tensor(fan))
        base[:3, 3] = torch.tensor([x, 0, -0.027])
        chains.append((5 + 5 * finger, base, (palm, 0.043 * scale, 0.025 * scale, 0.014 * scale)))
    for first, base, lengths in chains:
        rest[first] = base
        for joint, length in enumerate(lengths, first + 1):
            rest[joint] = rest[joint - 1]
            rest[joint, :3, 3] -= length * rest[joint - 1, :3, 2]
            if first > 1 and joint == first + 1:
                rest[joint, :3, :3] = rotation(1, base[0, 2].asin() * 0.3)[:3, :3]
    return rest


def capsule_hand() -> Rig:
    """A hand that needs no file."""
    rest = _own_skeleton()
    rig = _forearm(rest)
    thumb, finger = (0.019, 0.0125, 0.0105, 0.009), (0.0165, 0.0115, 0.0095, 0.0083, 0.0073)
    radii = [0, *thumb, *finger, *finger, *finger, *(radius * 0.88 for radius in finger)]
    for joint in range(1, JOINTS):
        if joint not in TIPS:
            ends = rest[joint : joint + 2, :3, 3]
            rig = rig.joined(_capsule(rest, joint, ends, (radii[joint], radii[joint + 1])))
    palm = torch.tensor([[0.002, -0.002, -0.02], [0.005, -0.001, -0.068]])
    return rig.joined(_capsule(rest, 0, palm, (0.017, 0.0145), wide=2.2))


def mesh_hand(glb: bytes) -> Rig:
    """The WebXR generic right hand, with the stub of a forearm."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document, binary = json.loads(glb[20 : 20 + length]), glb[28 + length :]

    def accessor(index: int) -> Tensor:
        entry = document["accessors"][index]
        start = document["bufferViews"][entry["bufferView"]].get("byteOffset", 0) + entry.get("byteOffset", 0)
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[entry["type"]]
        kind = {5121: "u1", 5123: "<u2", 5126: "<f4"}[entry["componentType"]]
        values = np.frombuffer(binary, kind, entry["count"] * width, start)
        return torch.tensor(values.astype(np.float32)).reshape(-1, width)

    primitive = document["meshes"][0]["primitives"][0]
    parts = {name: accessor(index) for name, index in primitive["attributes"].items() if name != "TEXCOORD_0"}
    inverse = accessor(document["skins"][0]["inverseBindMatrices"]).reshape(JOINTS, 4, 4).transpose(1, 2)
    to_wrist = inverse[0]
    rest = to_wrist @ inverse.inverse()
    weights = torch.zeros(len(parts["POSITION"]), JOINTS)
    weights.scatter_add_(1, parts["JOINTS_0"].long(), parts["WEIGHTS_0"])
    vertices = parts["POSITION"] @ to_wrist[:3, :3].T + to_wrist[:3, 3]
    faces = accessor(primitive["indices"]).long().reshape(-1, 3)
    return Rig(vertices, parts["NORMAL"] @ to_wrist[:3, :3].T, faces, weights, rest).joined(_forearm(rest))


def pose_joints(rest: Tensor, angles: Tensor, stretch: Tensor) -> Tensor:
    """Joint transforms for `angles` (flex, spread, twist in radians) and bone-length factors."""
    local = (rest[PARENTS].inverse() @ rest).repeat(len(angles), 1, 1, 1)
    local[..., :3, 3] *= stretch[..., None]
    local = local @ rotation(1, angles[..., 1]) @ rotation(0, -angles[..., 0]) @ rotation(2, angles[..., 2])
    joints = [local[:, 0]]
    for joint in range(1, JOINTS):
        joints.append(joints[PARENTS[joint]] @ local[:, joint])
    return torch.stack(joints, 1)
