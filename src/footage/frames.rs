//! What holds for the frames of every source.

/// The longest side of a frame, in pixels. 8K video fits.
pub(crate) const MAX_FRAME_SIDE: usize = 8192;

/// The rate of frames that come without times.
pub(crate) const DEFAULT_FPS: f64 = 30.0;

pub(crate) fn assumed_rate(flag: &str) -> String {
    format!("it states no frame rate, so {DEFAULT_FPS} fps is assumed; give the true rate with {flag}")
}

/// The width of a frame once its pixels, which are `pixel_aspect` times as wide as high, are square.
pub(crate) fn square_width(width: usize, pixel_aspect: f64) -> usize {
    let stretch = if (pixel_aspect - 1.0).abs() > 0.01 { pixel_aspect.clamp(0.25, 4.0) } else { 1.0 };
    (width as f64 * stretch).round() as usize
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
