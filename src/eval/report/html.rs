//! The parts of a page of film strips.

use std::fmt::{self, Formatter};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;

use crate::eval::strip::Still;

const JPEG_QUALITY: u8 = 75;

/// All that comes before the first heading. `title` is escaped already.
pub(crate) fn head(page: &mut Formatter<'_>, title: &str) -> fmt::Result {
    let style = include_str!("style.css");
    writeln!(
        page,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\
         <meta name=viewport content='width=device-width, initial-scale=1'>\
         <title>{title}</title><style>{style}</style>"
    )
}

/// A still with its box and caption. Its time is its lead on `landed_ms`, if there is one.
pub(crate) fn figure(page: &mut Formatter<'_>, still: &Still, landed_ms: Option<f64>) -> fmt::Result {
    let mut jpeg = Vec::new();
    // Encoding a small grey picture into memory cannot fail; if it did, the caption would still stand.
    let _ = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&still.picture);
    let (width, height) = still.picture.dimensions();
    let class = if still.sent.is_some() { "sent" } else { "still" };
    write!(
        page,
        "<figure class={class}><svg viewBox='0 0 {width} {height}'>\
         <image width={width} height={height} href='data:image/jpeg;base64,{}'/>",
        STANDARD.encode(jpeg)
    )?;
    if let Some(hand) = still.classification.hand {
        let across = hand.width();
        let down = hand.height();
        write!(page, "<rect x={:.0} y={:.0} width={across:.0} height='{down:.0}'/>", hand.x0, hand.y0)?;
    }
    write!(page, "</svg><figcaption>")?;
    match (still.t_ms, landed_ms) {
        (Some(t_ms), Some(landed_ms)) => write!(page, "{:+} ms: ", (landed_ms - t_ms).round() as i64)?,
        (Some(t_ms), None) => write!(page, "{t_ms:.0} ms: ")?,
        (None, _) => {}
    }
    match still.classification.hand {
        Some(_) => {
            write!(page, "{} {:.0}%", still.classification.seen, 100.0 * still.classification.confidence)?
        }
        None => write!(page, "no hand found")?,
    }
    if let Some(shape) = still.sent {
        write!(page, "<br><b>sent {shape}</b>")?;
    }
    writeln!(page, "</figcaption></figure>")
}

/// Makes text safe between tags.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
