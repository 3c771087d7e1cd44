//! No output harms a file, and every input gives the clean result or names the cause.

#![cfg(unix)]

mod expect;
mod inputs;
mod live;
mod outputs;
#[cfg(feature = "opencv")]
mod videos;

/// A throw of paper as YUV4MPEG2 at 30 fps.
fn throw() -> String {
    crate::common::fixture("paper-small.y4m")
}

/// A third of a second of an empty scene. `rate` is the header's field for it, if any.
fn empty_scene(rate: &str) -> Vec<u8> {
    let frame = [&b"FRAME\n"[..], &[128; 64 * 48]].concat();
    [format!("YUV4MPEG2 W64 H48 {rate} Cmono\n").into_bytes(), frame.repeat(10)].concat()
}
