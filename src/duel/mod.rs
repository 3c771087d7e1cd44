//! Games in simulated time: two robots against each other, or one against a scripted person.

mod trial;

pub(crate) use trial::{Clip, Trial};
