//! Play in simulated time: one robot against a scripted person, or two against each other.

mod clip;
pub(crate) mod duel;
mod props;
mod trial;

pub(crate) use clip::{Cast, Clip};
pub(crate) use props::PropRoom;
pub(crate) use trial::Trial;
