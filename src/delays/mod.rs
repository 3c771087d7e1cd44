//! The one model of delay, from the scene in front of the camera to the robot's fingers.
//!
//! A round's `lead_ms` compares two frames of one camera, so it holds the wait for evidence and for the next
//! exposure, and nothing else. The fingers' lead is that less the [`Stages`] of the move.

mod card;
mod hand;
mod loop_file;
mod loops;
mod model;
#[cfg(test)]
mod tests;

pub(crate) use card::usual_lead_ms;
#[cfg(fuzzing)]
pub(crate) use loop_file::fuzz as fuzz_loops;
pub(crate) use loop_file::{LoopFile, stored_loops};
pub(crate) use loops::{HandSetup, Loop, Signal};
pub(crate) use model::Delays;
pub(crate) use roshambot_booth::delays::{
    Basis, Camera, CameraMode, Passage, Receipt, Span, Stages, Timing, Verdict, early_or_late, millis, tenths,
};
