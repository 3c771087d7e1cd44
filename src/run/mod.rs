//! The wiring: a [`Game`] joins the pipeline to the hand, the booth and the recorder. [`Live`] feeds it
//! from a camera on the real clock, and [`replay`] from a file on the recorded clock.

mod game;
mod live;
mod pace;
mod printer;
mod realtime;
mod reel;
mod replay;
mod report;
#[cfg(all(test, target_os = "linux"))]
mod soak;
mod stop;
#[cfg(all(test, unix))]
mod tests;
mod watch;

pub(crate) use game::{Delivery, Game, Parts, Turn};
pub(crate) use live::{Advance, Journey, Live, play};
pub(crate) use realtime::RealtimeArgs;
pub(crate) use reel::Reel;
pub(crate) use replay::replay;
pub(crate) use report::Report;
pub(crate) use stop::{POLL, Stop};
