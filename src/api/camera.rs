//! The program's cameras, for the library.

use std::fmt;
use std::time::Duration;

use crate::camera::{Arrival, CameraArgs, Capture};
use roshambot_core::frame::Frame as ColourFrame;
use roshambot_robot::Error;

/// A live camera on a thread of its own. It lends only its newest frame, and reconnects by itself.
pub struct Camera(Capture);

/// What a [`Camera`] has to give.
#[derive(Debug)]
#[non_exhaustive]
pub enum CameraEvent<'a> {
    /// The newest frame, in colour if the source has it.
    Frame {
        /// It is lent until the next call.
        frame: ColourFrame<'a>,
        /// The camera reconnected, stalled or changed its picture: call [`Robot::reset`](crate::Robot::reset).
        after_gap: bool,
    },
    /// The camera's state has changed. This is the new one in words, with the remedy if it is a fault.
    Status(String),
    /// Nothing came in time.
    Quiet,
}

impl Camera {
    /// Takes what `--camera` takes: an index, a device path, a stream URL, a clip to play in real time, or `-`.
    /// A camera that is missing or busy is waited for, and reported as a [`CameraEvent::Status`].
    ///
    /// # Errors
    ///
    /// If `source` names a file that is not there, or needs a feature that this build lacks.
    pub fn open(source: &str) -> Result<Self, Error> {
        Capture::open(&CameraArgs { camera: Some(source.into()), ..CameraArgs::default() })
            .map(Self)
            .map_err(Error)
    }

    /// Waits up to a tenth of a second for the next event. `None` once the source has ended.
    ///
    /// # Errors
    ///
    /// If the source has failed for good.
    pub fn wait(&mut self) -> Result<Option<CameraEvent<'_>>, Error> {
        Ok(match self.0.next(Duration::from_millis(100)).map_err(Error)? {
            Arrival::Frame(live) => Some(CameraEvent::Frame { frame: live.frame, after_gap: live.after_gap }),
            Arrival::Status(status) => Some(CameraEvent::Status(status.message)),
            Arrival::Quiet => Some(CameraEvent::Quiet),
            Arrival::End => None,
        })
    }
}

impl fmt::Debug for Camera {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Camera").field(&self.0.description()).finish()
    }
}
