//! A rendered animation in place of a camera, shown in real time.

use std::time::{Duration, Instant};

use super::pace::Pace;
use crate::camera::{Buffer, Description, Fault, Grab, Shot, Source};
use roshambot_render::Animation;

const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct DemoCamera {
    animation: Animation,
    repeat: bool,
    shown: u64,
    pace: Pace,
}

impl DemoCamera {
    pub fn new(animation: Animation, repeat: bool) -> Self {
        Self { animation, repeat, shown: 0, pace: Pace::default() }
    }
}

impl Source for DemoCamera {
    fn describe(&self) -> Description {
        let optics = self.animation.optics();
        let name = "built-in throws".into();
        let format = "YU12".into();
        Description {
            name,
            format,
            width: optics.width,
            height: optics.height,
            is_footage: true,
            ..Description::default()
        }
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let frames = self.animation.frames();
        if self.shown >= frames && !self.repeat {
            return Ok(Grab::End);
        }
        let time = self.animation.optics().time_of(self.shown);
        buffer.copy_from(self.animation.frame(self.shown % frames).picture);
        self.shown += 1;
        self.pace.wait_for(time);
        // Frames keep the animation's own times and wait to be read, so a busy computer shows the same throws in
        // slow motion.
        Ok(Grab::Frame(Shot { time: Some(time), due: Some(Instant::now() + LONGEST_WAIT), ..Shot::now() }))
    }
}
