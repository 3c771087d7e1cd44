//! The parsers of outside bytes, by the names of their targets in `fuzz/`. Only fuzzing builds have this module.
//!
//! A new parser gets a `fuzz(data: &[u8])` beside it, a seeded test that calls it, and entries here, in
//! `fuzz/fuzz_targets`, `fuzz/Cargo.toml` and `fuzz/seed`.

type Parser = fn(&[u8]);

pub const BOOTH_OPTIONS: Parser = crate::booth::fuzz_options;
pub const BOT_MOVES: Parser = crate::cli::fuzz_bot;
pub const CAMERA_PIXELS: Parser = crate::camera::fuzz_pixels;
pub const FRAME_NAMES: Parser = crate::footage::fuzz_names;
pub const HAND_REPLIES: Parser = roshambot_hands::fuzz;
pub const LABELS: Parser = crate::eval::labels::fuzz;
pub const LOOPS: Parser = crate::delays::fuzz_loops;
pub const MODEL: Parser = roshambot_core::network::fuzz;
pub const NEED: Parser = crate::eval::fuzz_need;
pub const PHOTO: Parser = crate::footage::photo::fuzz;
pub const RECORDING: Parser = crate::recording::fuzz_recording;
pub const RESOLVE_MOVES: Parser = crate::cli::fuzz_resolve;
pub const ROUND_LOG: Parser = crate::booth::fuzz_log;
pub const SETTINGS: Parser = crate::settings::fuzz;
pub const STORED_RUN: Parser = crate::run::fuzz_expected;
pub const TRACKS: Parser = crate::tracks::fuzz;
pub const WEB_REQUEST: Parser = crate::booth::fuzz_request;
pub const Y4M: Parser = crate::footage::y4m::fuzz;
