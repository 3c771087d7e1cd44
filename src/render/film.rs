//! Frames on demand: of a script, or of a hand with given curls.

use super::figure::{Figure, View};
use super::motion::Posture;
use super::script::{Kind, RAISED, Script};
use super::studio::{Optics, Studio};
use crate::picture::{Frame, GreyView, Rect};

/// The person and room of the demo and the portrait: a well-lit palm against a plain wall.
const SHOWCASE_SEED: u64 = 6;

/// A script as one camera films it.
pub(crate) struct Film {
    script: Script,
    optics: Optics,
    studio: Studio,
    player: Figure,
    bystander: Option<Figure>,
    robot: Option<Figure>,
    robot_curls: [f32; 5],
}

impl Film {
    /// `seed` picks the person, the viewpoint, the light and the room, whatever the frame rate.
    pub fn new(script: Script, optics: Optics, seed: u64) -> Self {
        Self::from_view(script, optics, seed, View::Any)
    }

    /// The built-in throws.
    pub fn demo(optics: Optics) -> Self {
        Self::from_view(Script::demo(SHOWCASE_SEED), optics, SHOWCASE_SEED, View::Plain)
    }

    fn from_view(script: Script, optics: Optics, seed: u64, view: View) -> Self {
        let mut player = Figure::player(optics, seed, view, script.player.range);
        if matches!(script.kind(), Kind::SecondHand | Kind::RobotInView) {
            player.step_back(optics, 0.38);
        }
        let bystander = script.bystander.as_ref().map(|_| Figure::bystander(optics, seed, &player, RAISED));
        let robot = (script.kind() == Kind::RobotInView).then(|| Figure::robot(optics, seed, &player));
        let studio = Studio::new(optics, seed, bystander.iter().chain([&player]));
        Self { script, optics, studio, player, bystander, robot, robot_curls: [0.5; 5] }
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    pub fn optics(&self) -> Optics {
        self.optics
    }

    /// How many frames the script lasts.
    pub fn frames(&self) -> u64 {
        (self.script.length_ms() * self.optics.fps / 1000.0).ceil() as u64
    }

    /// Sets the fingers of the robot's hand, if it is in view: thumb first, 0 open to 1 closed.
    pub fn pose_robot(&mut self, curls: [f32; 5]) {
        self.robot_curls = curls;
    }

    /// The box and the curls of the player's hand, halfway through a frame's exposure.
    pub(super) fn hand_in(&self, index: u64) -> (Rect, [f32; 5]) {
        let middle_ms = self.optics.time_of(index).as_millis() - self.studio.exposure_ms() / 2.0;
        let posture = self.script.player.at(middle_ms);
        (self.player.hand_box(&posture), posture.curls)
    }

    /// Renders a frame. Its exposure ends at its time, so it shows nothing from the future.
    pub fn frame(&mut self, index: u64) -> Frame<'_> {
        let time = self.optics.time_of(index);
        let end_ms = time.as_millis();
        self.studio.open();
        if let Some((figure, motion)) = self.bystander.as_ref().zip(self.script.bystander.as_ref()) {
            self.studio.expose(figure, end_ms, |ms| motion.at(ms));
        }
        if let Some(figure) = &self.robot {
            self.studio.expose(figure, end_ms, |_| Posture { curls: self.robot_curls, ..Posture::default() });
        }
        self.studio.expose(&self.player, end_ms, |ms| self.script.player.at(ms));
        Frame { picture: self.studio.close(index), index, time }
    }
}

/// A camera pointed at a hand whose arm keeps still.
pub(crate) struct Portrait {
    studio: Studio,
    figure: Figure,
    drawn: u64,
}

impl Portrait {
    pub fn new(width: usize, height: usize) -> Self {
        let optics = Optics::new(width, height, 120.0);
        let figure = Figure::player(optics, SHOWCASE_SEED, View::Plain, [0.0, 0.0]);
        Self { studio: Studio::new(optics, SHOWCASE_SEED, []), figure, drawn: 0 }
    }

    /// Draws these curls (thumb first, 0 open to 1 closed), with fresh sensor noise.
    pub fn draw(&mut self, curls: [f32; 5]) -> GreyView<'_> {
        self.drawn += 1;
        self.studio.open();
        self.studio.expose(&self.figure, 0.0, |_| Posture { curls, ..Posture::default() });
        self.studio.close(self.drawn)
    }
}
