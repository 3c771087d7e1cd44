//! The game of the page that plays in a browser: the program's pipeline and booth, on frames that a worker brings.
//!
//! Requests and replies are JSON, and pixels lie in a buffer that both sides use. `page/robot.js` is the other side.

#[cfg(target_arch = "wasm32")]
mod exports;
mod game;
mod layout;
mod session;

pub use game::Host;
pub use session::Session;
