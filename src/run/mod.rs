//! The wiring: a [`Game`] joins the pipeline to the hand, the booth and the recorder. [`Live`] feeds it
//! from a camera on the real clock, and [`replay`] from a file on the recorded clock.

mod demo_camera;
mod events;
mod expect;
mod game;
mod live;
mod pace;
mod printer;
#[allow(unsafe_code)]
mod realtime;
mod replay;
#[cfg(all(test, target_os = "linux"))]
#[allow(unsafe_code)]
mod soak;
#[allow(unsafe_code)]
mod stop;
#[cfg(all(test, unix))]
mod tests;
mod watch;

pub(crate) use demo_camera::DemoCamera;
pub(crate) use events::{GameEvent, Report};
#[cfg(fuzzing)]
pub(crate) use expect::fuzz as fuzz_expected;
pub(crate) use expect::{Agreement, Expected};
pub(crate) use game::{Delivery, Game, Parts, Turn};
pub(crate) use live::{Advance, Journey, Live, play};
pub(crate) use pace::Pace;
pub(crate) use realtime::RealtimeArgs;
pub(crate) use replay::replay;
pub(crate) use stop::{POLL, Stop};
