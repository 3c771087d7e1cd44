//! A script as one camera films it.

use std::sync::Arc;

use roshambot_core::colour::ColourView;
use roshambot_core::frame::Frame;

use crate::film::{FacePhoto, Limb, Studio};
use crate::optics::Optics;
use crate::person::{Figure, Landmarks, Mesh};
use crate::random::{Random, Topic};
use crate::script::{Motion, OtherArm, Posture, RAISED, Role, Script, Seat, View};
use crate::space::point;
use crate::venue::Venue;

/// The person and room of the demo and the portrait: a well-lit palm against a plain wall.
pub(crate) const SHOWCASE_SEED: u64 = 6;

/// What a clip may borrow in place of what would be generated.
#[derive(Clone, Copy, Default)]
pub struct Props<'a> {
    pub room: Option<ColourView<'a>>,
    /// A photo that a face fills. Everyone wears it, and has its complexion.
    pub face: Option<ColourView<'a>>,
    pub hand: Option<&'a Arc<Mesh>>,
    /// It takes the place of the room, the light and the viewpoint.
    pub venue: Option<Venue>,
}

/// Who plays a role: its arm, and the other one if that is seen.
struct Performer {
    figure: Figure,
    other: Option<Figure>,
}

/// One hand halfway through a frame's exposure.
pub(crate) struct HandInFrame<'a> {
    /// Twice the number of its role, plus 1 for the other arm.
    pub id: usize,
    pub motion: &'a Motion,
    pub ms: f64,
    pub curls: [f32; 5],
    pub landmarks: Landmarks,
}

/// Frames on demand.
pub struct Animation {
    script: Script,
    optics: Optics,
    seed: u64,
    studio: Studio,
    /// For each role.
    performers: Vec<Performer>,
    face: Option<FacePhoto>,
    robot_curls: [f32; 5],
}

impl Animation {
    /// `seed` picks the people, the viewpoint, the light and the room, whatever the frame rate.
    pub fn new(script: Script, optics: Optics, seed: u64, props: Props<'_>) -> Self {
        let face = props.face.map(FacePhoto::new);
        let mut performers: Vec<Performer> = Vec::new();
        for (number, role) in script.roles.iter().enumerate() {
            let mut random = Random::new(seed ^ (number as u64).reverse_bits(), Topic::Player);
            let view = match &role.seat {
                Seat::Player(framing) => framing.view,
                Seat::Table { view, .. } => *view,
                Seat::Bystander if script.rough => View::Front,
                Seat::Bystander | Seat::Robot => View::Plain,
            };
            let complexion = face.as_ref().map(FacePhoto::complexion);
            let mut figure =
                Figure::draw(&mut random, view, script.rough, complexion, props.hand, props.venue);
            seat(
                &mut figure,
                role,
                &script,
                performers.first().map(|first| &first.figure),
                optics,
                &mut random,
            );
            let other = match role.other_arm {
                OtherArm::Unseen => None,
                OtherArm::Free(_) => Some(figure.other_arm()),
                OtherArm::Palm(_) => Some(figure.palm_below(&mut random)),
            };
            performers.push(Performer { figure, other });
        }
        let mut studio = Studio::new(optics, seed, props.room, script.rough);
        props.venue.inspect(|venue| studio.move_to(venue));
        let mut animation = Self { script, optics, seed, studio, performers, face, robot_curls: [0.5; 5] };
        animation.add_trunks(false, 0.0);
        animation.studio.fix();
        animation
    }

    /// The built-in throws.
    pub fn demo(optics: Optics) -> Self {
        Self::new(Script::demo(SHOWCASE_SEED), optics, SHOWCASE_SEED, Props::default())
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    pub fn optics(&self) -> Optics {
        self.optics
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many frames the script lasts.
    pub fn frames(&self) -> u64 {
        (self.script.length_ms * self.optics.fps / 1000.0).ceil() as u64
    }

    /// Sets the fingers of the robot's hand, if it is in view: thumb first, 0 open to 1 closed.
    pub fn pose_robot(&mut self, curls: [f32; 5]) {
        self.robot_curls = curls;
    }

    /// Renders a frame. Its exposure ends at its time, so it shows nothing from the future.
    pub fn frame(&mut self, index: u64) -> Frame<'_> {
        let taken = self.studio.taken_at(index);
        let end_ms = self.optics.time_of(taken).as_millis();
        self.studio.open();
        self.add_trunks(true, end_ms);
        for (role, Performer { figure, other }) in self.script.roles.iter().zip(&self.performers).rev() {
            let own_at = |ms| posture_of(role, ms, self.robot_curls);
            let other_at = |ms| role.other_at(ms).map_or(Posture::default(), |(_, posture)| posture);
            let own: Limb<'_> = (figure, &own_at);
            match (other, &role.other_arm) {
                (Some(palm), OtherArm::Palm(_)) => self.studio.expose(&[own, (palm, &other_at)], end_ms),
                (Some(other), _) => {
                    self.studio.expose(&[(other, &other_at)], end_ms);
                    self.studio.expose(&[own], end_ms);
                }
                (None, _) => self.studio.expose(&[own], end_ms),
            }
        }
        Frame { picture: self.studio.close(taken, end_ms), index, time: self.optics.time_of(index) }
    }

    /// Every hand, in the picture or not; the player's first.
    pub(crate) fn hands_in(&self, index: u64) -> impl Iterator<Item = HandInFrame<'_>> {
        let (ms, shake) = self.studio.moment_of(index);
        self.script.roles.iter().zip(&self.performers).enumerate().flat_map(
            move |(number, (role, performer))| {
                let own = Some((&performer.figure, (&role.arm, posture_of(role, ms, self.robot_curls))));
                let arms = [own, performer.other.as_ref().zip(role.other_at(ms))].into_iter().flatten();
                arms.enumerate().map(move |(arm, (figure, (motion, posture)))| HandInFrame {
                    id: 2 * number + arm,
                    motion,
                    ms,
                    curls: posture.curls,
                    landmarks: figure.landmarks(&posture).map(|landmark| landmark + shake),
                })
            },
        )
    }

    /// Those who keep still are drawn once, into the room.
    fn add_trunks(&mut self, swaying: bool, ms: f64) {
        for (role, performer) in self.script.roles.iter().zip(&self.performers).rev() {
            if role.sway.is_some() == swaying && !matches!(role.seat, Seat::Robot) {
                self.studio.add_trunk(&performer.figure, role.lean_at(ms), self.face.as_ref());
            }
        }
    }
}

fn posture_of(role: &Role, ms: f64, robot_curls: [f32; 5]) -> Posture {
    match role.seat {
        Seat::Robot => Posture { curls: robot_curls, ..Posture::default() },
        _ => role.posture_at(ms),
    }
}

/// Puts a figure in its role's place. The `player` has been placed, unless this is the player.
fn seat(
    figure: &mut Figure,
    role: &Role,
    script: &Script,
    player: Option<&Figure>,
    optics: Optics,
    random: &mut Random,
) {
    let width = optics.width as f32;
    let height = optics.height as f32;
    match (&role.seat, player) {
        (Seat::Player(framing), _) => {
            figure.frame(random, optics, framing, role.arm.ends(), if script.rough { 0.13 } else { 0.0 });
            if script.roles.len() > 1 && !framing.from_outside {
                figure.step_back(optics, 0.38);
            }
        }
        (&Seat::Table { points_right, size, right, down, .. }, _) => {
            let length = size * width.min(height * 4.0 / 3.0);
            figure.turn_to(points_right);
            let place = point(width / 2.0 + right * length, height * 0.64 + down * length, 0.0);
            figure.place(&role.arm.ends()[0], length, place);
        }
        (seat, Some(player)) => {
            let (lift, from_edge, down, size) = match seat {
                Seat::Robot => (0.0, 0.13..0.18, 0.6..0.8, 0.75..1.0),
                _ => (RAISED, 0.1..0.25, 0.2..0.45, 0.4..0.75),
            };
            figure.turn_to(!player.points_right());
            let place =
                point(player.far_side(optics, random.between(from_edge)), height * random.between(down), 0.0);
            figure.place(
                &Posture { lift, ..Posture::default() },
                player.hand_length() * random.between(size),
                place,
            );
        }
        (_, None) => {}
    }
}
