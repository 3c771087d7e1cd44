//! A camera made of frames rendered in advance, which costs next to nothing while it runs.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::camera::{Buffer, Description, Fault, Grab, Layout, Lender, PixelFormat, Shot, Source};
use crate::picture::GreyView;
use crate::render::{Optics, Portrait};
use crate::usage::UsageError;

/// Enough that a frame has left the nearer caches when its turn comes again, as a camera's would have.
const PICTURES: usize = 48;
/// Larger frames get fewer pictures.
const MOST_BYTES: usize = 256 << 20;

/// What the rendered frames show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Subject {
    /// A hand that opens and closes, to time tracking
    #[default]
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
        let count = (MOST_BYTES / (width * height * step)).clamp(2, PICTURES);
        let (name, pictures) = match subject {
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
        let (name, format) = (name.into(), format.to_string());
        Ok(Self {
            description: Description {
                name,
                format,
                width,
                height,
                granted_fps: Some(fps),
                ..Description::default()
            },
            fps,
            layout: Layout { width, height, stride: width * step, step, offset: 0 },
            pictures: Arc::new(Pictures(pictures)),
            started: None,
            next: 0,
        })
    }
}

/// The pixels `step` bytes apart, with neutral chroma between.
fn pack(picture: GreyView<'_>, step: usize) -> Vec<u8> {
    let pixels = (0..picture.height()).flat_map(|y| picture.row(y));
    pixels.flat_map(|&grey| [grey, 128].into_iter().take(step)).collect()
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
        // There and back again, so that the hand never jumps.
        let last = self.pictures.0.len() - 1;
        let slot = (newest as usize % (2 * last)).abs_diff(last);
        buffer.lend(self.pictures.clone(), slot, self.layout);
        Ok(Grab::Frame(Shot { skipped, ..Shot::now() }))
    }
}
