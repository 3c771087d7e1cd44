//! A rendered film in place of a camera, shown in real time.

use std::time::{Duration, Instant};

use super::pace::Pace;
use crate::camera::{Buffer, Description, Fault, Grab, Shot, Source};
use crate::render::Film;

const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Reel {
    film: Film,
    repeat: bool,
    shown: u64,
    pace: Pace,
}

impl Reel {
    pub fn new(film: Film, repeat: bool) -> Self {
        Self { film, repeat, shown: 0, pace: Pace::default() }
    }
}

impl Source for Reel {
    fn describe(&self) -> Description {
        let optics = self.film.optics();
        let (name, format) = ("built-in throws".into(), "GREY".into());
        Description { name, format, width: optics.width, height: optics.height, ..Description::default() }
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let frames = self.film.frames();
        if self.shown >= frames && !self.repeat {
            return Ok(Grab::End);
        }
        let time = self.film.optics().time_of(self.shown);
        buffer.copy_from(self.film.frame(self.shown % frames).picture);
        self.shown += 1;
        self.pace.wait_for(time);
        // Frames keep the film's own times and wait to be read, so a busy computer shows the same throws in
        // slow motion.
        Ok(Grab::Frame(Shot { time: Some(time), due: Some(Instant::now() + LONGEST_WAIT), ..Shot::now() }))
    }
}
