//! A camera made of frames rendered in advance, which costs next to nothing while it runs.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::camera::{Buffer, Description, Fault, Grab, Layout, Lender, PixelFormat, Shot, Source};
use crate::usage_error::UsageError;
use roshambot_core::colour::{ColourView, NEUTRAL};
use roshambot_render::{Animation, Optics, Portrait};

/// Enough that a frame has left the nearer caches when its turn comes again, as a camera's would have.
const PICTURES: usize = 48;
/// The first of the built-in throws, which are one of each shape.
const THROWS: usize = 3;
/// Larger frames get fewer pictures.
const MOST_BYTES: usize = 256 << 20;

/// What the rendered frames show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Subject {
    /// Someone who throws paper, scissors and rock, to time the frames that commit
    #[default]
    Throws,
    /// A hand that opens and closes, to time tracking
    Hand,
    /// Flickering tiles and no hand, to time searching
    Empty,
}

struct Pictures(Vec<Vec<u8>>);

impl Lender for Pictures {
    fn bytes(&self, slot: usize) -> &[u8] {
        &self.0[slot]
    }
}

pub(crate) struct Scene {
    description: Description,
    fps: f64,
    layout: Layout,
    pictures: Arc<Pictures>,
    /// The pictures in the order of their showing, and for how many frames each is shown.
    order: Vec<usize>,
    frames_each: f64,
    started: Option<Instant>,
    next: u64,
}

impl Scene {
    pub fn render(subject: Subject, optics: Optics, format: PixelFormat) -> Result<Self, UsageError> {
        let Optics { width, height, fps } = optics;
        let step = match format {
            PixelFormat::Grey => 1,
            PixelFormat::Yuyv => 2,
            _ => {
                return Err(UsageError(format!("rendered frames are grey or yuyv; {format} needs --camera")));
            }
        };
        let room = (MOST_BYTES / (width * height * step)).max(2);
        let count = room.min(PICTURES);
        let mut frames_each = 1.0;
        // There and back again, so that the hand never jumps.
        let mut order: Vec<_> = (0..count).chain((1..count - 1).rev()).collect();
        let (name, pictures) = match subject {
            Subject::Throws => {
                let demo = Animation::demo(Optics::new(1, 1, fps));
                let seconds = demo.script().wind_ups().nth(THROWS).map_or(0.0, |next| next.from_ms) / 1000.0;
                let rate = fps.min(room as f64 / seconds);
                let mut animation = Animation::demo(Optics::new(width, height, rate));
                order = (0..(seconds * rate).ceil() as usize).collect();
                frames_each = fps / rate;
                (
                    "rendered throws",
                    order.iter().map(|&at| pack(animation.frame(at as u64).picture, step)).collect(),
                )
            }
            Subject::Hand => {
                let mut portrait = Portrait::new(width, height);
                let draw = |place| pack(portrait.draw([place as f32 / (count - 1) as f32; 5]), step);
                ("rendered hand", (0..count).map(draw).collect())
            }
            Subject::Empty => {
                let mut random = fastrand::Rng::with_seed(1);
                let mut draw = || {
                    let tile = |place: usize| {
                        (place / step % width * 9 / width + place / step / width * 7 / height) % 5
                    };
                    (0..width * height * step)
                        .map(|place| 60 + 25 * tile(place) as u8 + random.u8(..16))
                        .collect()
                };
                ("rendered tiles", (0..count).map(|_| draw()).collect())
            }
        };
        let layout = format.layout(width, height, 0);
        let name = name.into();
        let format = format.to_string();
        Ok(Self {
            description: Description {
                name,
                format,
                width,
                height,
                granted_fps: Some(fps),
                is_footage: true,
                ..Description::default()
            },
            fps,
            layout,
            pictures: Arc::new(Pictures(pictures)),
            order,
            frames_each,
            started: None,
            next: 0,
        })
    }
}

/// Grey if `step` is 1, and YUYV if it is 2.
fn pack(picture: ColourView<'_>, step: usize) -> Vec<u8> {
    let pixel = |x: usize, y: usize| {
        let chroma = picture.chroma().map_or(NEUTRAL, |planes| planes[x % 2].row(y / 2)[x / 2]);
        [picture.luma().row(y)[x], chroma].into_iter().take(step)
    };
    (0..picture.height()).flat_map(|y| (0..picture.width()).flat_map(move |x| pixel(x, y))).collect()
}

impl Source for Scene {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let started = *self.started.get_or_insert_with(Instant::now);
        thread::sleep(Duration::from_secs_f64(self.next as f64 / self.fps).saturating_sub(started.elapsed()));
        // A camera does not wait for a thread that wakes late, so the frames in between are lost.
        let newest = self.next.max((started.elapsed().as_secs_f64() * self.fps) as u64);
        let skipped = newest - std::mem::replace(&mut self.next, newest + 1);
        let slot = self.order[(newest as f64 / self.frames_each) as usize % self.order.len()];
        buffer.lend(self.pictures.clone(), slot, self.layout);
        Ok(Grab::Frame(Shot { skipped, ..Shot::now() }))
    }
}
