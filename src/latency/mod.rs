//! The latency instrument. `stages` times the live loop from a frame's capture to the hand's answer, and
//! `round_trip` times the rest of the way round, through the hand and the camera.

mod export;
#[cfg(unix)]
mod far_end;
mod figures;
mod machine;
mod rigs;
mod round_trip;
mod scene;
mod stages;
mod summary;
mod timed_frame;

pub(crate) use export::{TABLE, TRACE, write_csv, write_trace};
pub(crate) use rigs::{RealRig, SimulatedRig};
pub(crate) use round_trip::{LONGEST_DELAY, measure_round_trips};
pub(crate) use scene::{Scene, Subject};
pub(crate) use stages::{Bench, Target};
pub(crate) use summary::Summary;
