//! A rigged right hand from a glTF file, posed by linear blend skinning.
//!
//! Its joints are WebXR's: the wrist, four for the thumb, and five for each finger.

use std::array::from_fn;

use super::build::{Build, Joints};
use crate::canvas::unit_range;
use crate::paint::{self, Rgb};
use crate::random::Random;
use crate::space::{Placement, Point, Turn, point};

const JOINTS: usize = 25;
/// The joints that are MediaPipe's landmarks: all but the fingers' metacarpals.
const LANDMARKS: [usize; 21] = [0, 1, 2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14, 16, 17, 18, 19, 21, 22, 23, 24];
/// For each hold of [`Joints::thumb`], in degrees: bend, spread and twist at the base, and the two joints' bends.
const THUMB_HOLDS: [[f32; 5]; 5] = [
    [-8.0, -22.0, 0.0, 12.0, 8.0],
    [-14.0, 12.0, 0.0, -4.0, -8.0],
    [13.0, 8.0, -6.0, 44.0, 52.0],
    [-14.0, -2.0, 1.0, 38.0, 66.0],
    [32.0, 8.0, -5.0, 44.0, 38.0],
];
/// How far the file's fingers are already fanned, towards the thumb, in radians.
const FANNED: [f32; 4] = [0.1, 0.0, -0.1, -0.17];

/// Why a file cannot serve as a hand.
#[derive(Debug, thiserror::Error)]
pub enum MeshError {
    #[error("it is not a binary glTF file: {0}")]
    Unreadable(#[from] gltf::Error),
    #[error("it holds no hand that is skinned to the 25 joints of WebXR")]
    NoHand,
}

#[derive(Debug)]
struct SkinPoint {
    place: Point,
    normal: Point,
    joints: [usize; 4],
    weights: [f32; 4],
}

/// A hand's surface and skeleton at rest, in the hand's own axes.
#[derive(Debug)]
pub struct Mesh {
    points: Vec<SkinPoint>,
    pub(super) triangles: Vec<[u32; 3]>,
    rest: [Placement; JOINTS],
}

/// Where each joint lies in one pose.
pub(super) struct Skeleton([Placement; JOINTS]);

impl Skeleton {
    pub fn landmarks(&self) -> [Point; 21] {
        LANDMARKS.map(|joint| self.0[joint].origin)
    }
}

/// In WebXR, -z runs along a bone and y out of the back of the hand.
fn in_hand_axes([x, y, z]: [f32; 3]) -> Point {
    point(-z, -x, y)
}

fn placement(columns: [[f32; 4]; 4]) -> Placement {
    let [x, y, z, origin] = columns.map(|[x, y, z, _]| in_hand_axes([x, y, z]));
    Placement { turn: Turn { x: z * -1.0, y: x * -1.0, z: y }, origin: origin * 1000.0 }
}

impl Mesh {
    /// Reads a file such as `generic-hand/right.glb` of the npm package `@webxr-input-profiles/assets`.
    pub fn from_glb(bytes: &[u8]) -> Result<Self, MeshError> {
        Self::from_gltf(&gltf::Gltf::from_slice(bytes)?).ok_or(MeshError::NoHand)
    }

    fn from_gltf(file: &gltf::Gltf) -> Option<Self> {
        let skin = file.skins().next()?;
        let primitive = file.meshes().next()?.primitives().next()?;
        let binds = skin.reader(|_| file.blob.as_deref()).read_inverse_bind_matrices()?;
        let binds: [Placement; JOINTS] = binds.map(placement).collect::<Vec<_>>().try_into().ok()?;
        let reader = primitive.reader(|_| file.blob.as_deref());
        let surface = reader.read_positions()?.zip(reader.read_normals()?);
        let skinning = reader.read_joints(0)?.into_u16().zip(reader.read_weights(0)?.into_f32());
        let points = surface.zip(skinning).map(|((place, normal), (joints, weights))| SkinPoint {
            place: binds[0] * (in_hand_axes(place) * 1000.0),
            normal: binds[0].turn * in_hand_axes(normal),
            joints: joints.map(usize::from),
            weights,
        });
        let points: Vec<_> = points.collect();
        let corners: Vec<u32> = reader.read_indices()?.into_u32().collect();
        let is_whole = corners.iter().all(|&corner| (corner as usize) < points.len())
            && points.iter().flat_map(|point| point.joints).all(|joint| joint < JOINTS);
        let triangles = corners.as_chunks().0.to_vec();
        is_whole.then(|| Self { points, triangles, rest: binds.map(|bind| binds[0] * bind.inverse()) })
    }

    pub(super) fn pose(&self, build: &Build, joints: &Joints) -> Skeleton {
        let thumb: [f32; 5] = from_fn(|angle| {
            THUMB_HOLDS
                .iter()
                .zip(joints.thumb)
                .map(|(hold, fraction)| hold[angle].to_radians() * fraction)
                .sum()
        });
        let mut posed = self.rest;
        for joint in 1..JOINTS {
            let digit = joint / 5;
            let bone = joint % 5;
            let parent = if joint == 1 || bone == 0 { 0 } else { joint - 1 };
            let turn = match (digit, bone) {
                (0, 1) => Turn::about_z(thumb[1]) * Turn::about_y(thumb[0]) * Turn::about_x(-thumb[2]),
                (0, 2 | 3) => Turn::about_y(thumb[bone + 1]),
                (1.., 1) => {
                    let spread = joints.spreads[digit - 1] - 0.5 * FANNED[digit - 1];
                    Turn::about_z(spread) * Turn::about_y(joints.bends[digit - 1][0])
                }
                (1.., 2 | 3) => Turn::about_y(joints.bends[digit - 1][bone - 1]),
                _ => Turn::NONE,
            };
            let local = self.rest[parent].inverse() * self.rest[joint];
            let stretch = if digit > 0 && bone > 1 { build.finger_length + 0.04 } else { 1.0 };
            posed[joint] =
                posed[parent] * Placement { turn: local.turn * turn, origin: local.origin * stretch };
        }
        Skeleton(posed)
    }

    /// The place and the normal of each vertex.
    pub(super) fn skin(&self, build: &Build, skeleton: &Skeleton) -> impl Iterator<Item = (Point, Point)> {
        let moves: [Placement; JOINTS] = from_fn(|joint| skeleton.0[joint] * self.rest[joint].inverse());
        let flesh = 10.0 * (build.girth - 0.96);
        self.points.iter().map(move |point| {
            let mut place = Point::default();
            let mut normal = Point::default();
            for (joint, weight) in
                point.joints.into_iter().zip(point.weights).filter(|&(_, weight)| weight > 0.0)
            {
                place = place + moves[joint] * point.place * weight;
                normal = normal + moves[joint].turn * point.normal * weight;
            }
            (place + normal * flesh, normal)
        })
    }

    /// Each vertex's colour on this person: a paler palm, nails, and darker, redder skin over the joints.
    pub(super) fn albedos(&self, build: &Build, random: &mut Random) -> Vec<Rgb> {
        let creases = random.between(0.0..0.35);
        let blotches = random.between(0.0..0.08);
        let nails = build.palm.map(|fraction| fraction * random.between(1.1..1.25));
        let nearest = |place: Point, bones: &[usize]| {
            let joints = (1..JOINTS).filter(|joint| bones.contains(&(joint % 5)));
            joints.map(|joint| (self.rest[joint].origin - place).length()).fold(f32::MAX, f32::min)
        };
        let colour = |point: &SkinPoint| {
            let back = self.rest[point.joints[0]].turn.inverse() * point.normal;
            let skin = paint::blend(build.palm, build.hand, unit_range(0.6 + back.z));
            let at_joint = unit_range((14.0 - nearest(point.place, &[1, 2, 3])) / 5.0);
            let skin = paint::blend(skin, paint::times(skin, build.flush), at_joint);
            let is_nail = back.z > 0.55 && nearest(point.place, &[4]) < 9.5;
            let shade = 1.0 - creases * at_joint * random.between(0.0..1.0) + blotches * random.normal();
            if is_nail { nails } else { skin.map(|fraction| fraction * shade) }
        };
        self.points.iter().map(colour).collect()
    }
}
