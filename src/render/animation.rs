//! Frames on demand: of a script, or of a hand with given curls.

use roshambot_core::frame::Frame;
use roshambot_core::picture::{GreyView, Rect};

use super::actor::RAISED;
use super::figure::{Figure, Framing};
use super::motion::Posture;
use super::optics::Optics;
use super::script::{Company, Script};
use super::space::Point;
use super::studio::Studio;

/// The person and room of the demo and the portrait: a well-lit palm against a plain wall.
const SHOWCASE_SEED: u64 = 6;

/// A script as one camera films it.
pub(crate) struct Animation {
    script: Script,
    optics: Optics,
    studio: Studio,
    player: Figure,
    /// Whoever makes the script's company.
    companion: Option<Figure>,
    robot_curls: [f32; 5],
}

impl Animation {
    /// `seed` picks the person, the viewpoint, the light and the room, whatever the frame rate. A `photo`
    /// takes the place of the room.
    pub fn new(script: Script, optics: Optics, seed: u64, photo: Option<GreyView<'_>>) -> Self {
        let mut player = Figure::player(optics, seed, &script.framing, script.player.ends());
        if matches!(script.company, Some(Company::Bystander(_) | Company::Robot))
            && !script.framing.from_outside
        {
            player.step_back(optics, 0.38);
        }
        let companion = script.company.as_ref().map(|company| match company {
            Company::Bystander(_) => Figure::bystander(optics, seed, &player, RAISED),
            Company::Palm(_) => player.palm_below(seed),
            Company::Body { .. } => player.other_arm(),
            Company::Robot => Figure::robot(optics, seed, &player),
        });
        let standing = match script.company {
            Some(Company::Bystander(_)) => [companion.as_ref(), Some(&player)],
            Some(Company::Body { .. }) => [None, None],
            // In a rough script the elbow wanders, so the body is often left out of the picture.
            _ => [None, Some(&player).filter(|_| !script.framing.rough || seed.is_multiple_of(2))],
        };
        let mut studio = Studio::new(optics, seed, photo, standing.into_iter().flatten());
        if script.framing.rough {
            studio.roughen(optics.fps);
        }
        Self { script, optics, studio, player, companion, robot_curls: [0.5; 5] }
    }

    /// The built-in throws.
    pub fn demo(optics: Optics) -> Self {
        Self::new(Script::demo(SHOWCASE_SEED), optics, SHOWCASE_SEED, None)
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
    pub fn hand_in(&self, index: u64) -> (Rect, [f32; 5]) {
        let end_ms = self.optics.time_of(index).as_millis();
        let posture = self.posture_at(end_ms - self.studio.exposure_ms() / 2.0);
        let shake = self.studio.flaws().map_or([0; 2], |flaws| flaws.shift(self.optics.height, end_ms));
        let (Rect { x0, y0, x1, y1 }, [x, y]) = (self.player.hand_box(&posture), shake.map(|by| by as f32));
        (Rect { x0: x0 + x, y0: y0 + y, x1: x1 + x, y1: y1 + y }, posture.curls)
    }

    /// The same of the other hand that moves in the picture, if there is one.
    pub fn companion_in(&self, index: u64) -> Option<(Rect, [f32; 5])> {
        let posture = match self.script.company.as_ref()? {
            Company::Bystander(motion) | Company::Palm(motion) | Company::Body { arm: motion, .. } => {
                motion.at(self.optics.time_of(index).as_millis())
            }
            Company::Robot => return None,
        };
        Some((self.companion.as_ref()?.hand_box(&posture), posture.curls))
    }

    fn posture_at(&self, ms: f64) -> Posture {
        carried(self.script.player.at(ms), lean(&self.script, ms))
    }

    /// Renders a frame. Its exposure ends at its time, so it shows nothing from the future.
    pub fn frame(&mut self, index: u64) -> Frame<'_> {
        let time = self.optics.time_of(index);
        let end_ms = time.as_millis();
        self.studio.open();
        let (script, studio) = (&self.script, &mut self.studio);
        let own = |ms| carried(script.player.at(ms), lean(script, ms));
        match script.company.as_ref().zip(self.companion.as_ref()) {
            Some((Company::Bystander(motion) | Company::Palm(motion), figure)) => {
                studio.expose(figure, end_ms, |ms| motion.at(ms));
            }
            Some((Company::Body { arm, .. }, figure)) => {
                let other = |ms| carried(arm.at(ms), Point { z: -lean(script, ms).z, ..lean(script, ms) });
                let front = self.player.front(lean(script, end_ms), [&own(end_ms), &other(end_ms)]);
                studio.add_sharp(&front, figure.pixels_per_mm());
                studio.expose(figure, end_ms, other);
            }
            Some((Company::Robot, figure)) => {
                studio.expose(figure, end_ms, |_| Posture { curls: self.robot_curls, ..Posture::default() });
            }
            None => {}
        }
        studio.expose(&self.player, end_ms, own);
        Frame { picture: studio.close(index, end_ms).into(), index, time }
    }
}

/// How far the trunk has moved, in hand lengths.
fn lean(script: &Script, ms: f64) -> Point {
    match &script.company {
        Some(Company::Body { trunk, .. }) => trunk.at(ms).shift,
        _ => Point::default(),
    }
}

fn carried(posture: Posture, lean: Point) -> Posture {
    Posture { shift: posture.shift + lean, ..posture }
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
        let figure = Figure::player(optics, SHOWCASE_SEED, &Framing::PLAIN, [Posture::default(); 2]);
        Self { studio: Studio::new(optics, SHOWCASE_SEED, None, []), figure, drawn: 0 }
    }

    /// Draws these curls (thumb first, 0 open to 1 closed), with fresh sensor noise.
    pub fn draw(&mut self, curls: [f32; 5]) -> GreyView<'_> {
        self.drawn += 1;
        self.studio.open();
        self.studio.expose(&self.figure, 0.0, |_| Posture { curls, ..Posture::default() });
        self.studio.close(self.drawn, 0.0)
    }
}
