//! What people do, and when. It knows nothing of how they look.

mod actor;
mod cast;
mod framing;
mod gathering;
mod kind;
mod motion;
mod onlooker;
mod truth;
mod visitor;

pub use actor::Count;
pub(crate) use actor::RAISED;
pub use cast::Script;
pub(crate) use cast::{OtherArm, Role, Seat};
pub(crate) use framing::{Framing, View};
pub use gathering::Party;
pub use kind::Kind;
pub(crate) use motion::{Motion, Posture};
pub use truth::{Thrown, WindUp};
