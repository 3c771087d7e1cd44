//! Play in simulated time: one robot against a scripted person, or two against each other.

pub(crate) mod duel;
mod props;
mod scenario;
mod trial;

pub(crate) use props::PropRoom;
pub(crate) use scenario::{Cast, Scenario};
pub(crate) use trial::Trial;
