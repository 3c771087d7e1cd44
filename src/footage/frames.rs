//! What holds for the frames of every source.

/// The longest side of a frame, in pixels. 8K video fits.
pub(crate) const MAX_FRAME_SIDE: usize = 8192;

/// The rate of frames that come without times.
pub(crate) const DEFAULT_FPS: f64 = 30.0;

pub(crate) fn assumed_rate(flag: &str) -> String {
    format!("it states no frame rate, so {DEFAULT_FPS} fps is assumed; give the true rate with {flag}")
}

pub(crate) fn check_frame_size(width: usize, height: usize) -> anyhow::Result<()> {
    anyhow::ensure!(width > 0 && height > 0, "its frames are empty ({width}x{height})");
    anyhow::ensure!(
        width.max(height) <= MAX_FRAME_SIDE,
        "its frames are {width}x{height}, past the limit of {MAX_FRAME_SIDE} pixels a side; \
         scale them down, to 640x480 for instance"
    );
    Ok(())
}
