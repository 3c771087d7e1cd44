//! The last few seconds of pictures, kept in memory only, and the slow motion cut from them.

use std::collections::VecDeque;

use base64::Engine;
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use serde_json::{Value, json};

use super::super::feed::{Glimpse, Reading};
use crate::event::Round;

/// Two seconds at the highest rate that the feed sends.
const KEPT: usize = 135;
/// The slow motion starts on the final downstroke, and ends just after the shape has settled.
const BEFORE_MS: f64 = 200.0;
const AFTER_MS: f64 = 100.0;
const JPEG_QUALITY: u8 = 80;

struct Still {
    glimpse: Glimpse,
    /// Base64, made when first needed.
    jpeg: Option<String>,
}

impl Still {
    fn encode(&mut self) -> Value {
        let Glimpse { picture, reading, time, .. } = &self.glimpse;
        let jpeg = self.jpeg.get_or_insert_with(|| {
            let mut bytes = Vec::new();
            let (width, height) = (picture.width() as u32, picture.height() as u32);
            // It writes to memory and the size is small, so it has no way to fail.
            let _ = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode(
                picture.pixels(),
                width,
                height,
                ExtendedColorType::L8,
            );
            base64::engine::general_purpose::STANDARD.encode(bytes)
        });
        json!({"t_ms": time.as_millis(), "jpeg": jpeg, "box": reading.hand, "seen": reading.seen})
    }
}

#[derive(Default)]
pub(super) struct Reel(VecDeque<Still>);

impl Reel {
    pub fn push(&mut self, glimpse: Glimpse) {
        if self.0.back().is_some_and(|newest| newest.glimpse.time > glimpse.time) {
            self.0.clear();
        }
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(Still { glimpse, jpeg: None });
    }

    pub fn newest_reading(&self) -> Option<Reading> {
        self.0.back().map(|still| still.glimpse.reading)
    }

    pub fn newest_picture(&mut self) -> Option<Value> {
        self.0.back_mut().map(Still::encode)
    }

    /// The frames around the throw of round `number`, or null if the moment of knowing is not among them.
    pub fn film(&mut self, number: u64, round: &Round) -> Value {
        let Some((knew_ms, lead_ms)) = round.commit_ms.zip(round.lead_ms) else { return Value::Null };
        let settled_ms = knew_ms + lead_ms;
        let span = knew_ms.min(settled_ms) - BEFORE_MS..=knew_ms.max(settled_ms) + AFTER_MS;
        let mut stills: Vec<_> =
            self.0.iter_mut().filter(|still| span.contains(&still.glimpse.time.as_millis())).collect();
        // Event times may be rounded to a tenth of a millisecond.
        let knew = stills.iter().rposition(|still| still.glimpse.time.as_millis() <= knew_ms + 0.1);
        let Some(knew) = knew else { return Value::Null };
        let frames: Vec<_> = stills.iter_mut().map(|still| still.encode()).collect();
        json!({"round": number, "knew": knew, "settled_ms": settled_ms, "lead_ms": lead_ms, "frames": frames})
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Winner;
    use crate::game::rules::Seen;
    use crate::picture::GreyImage;
    use crate::time::Timestamp;

    #[test]
    fn the_film_marks_the_frame_of_the_command() {
        let mut reel = Reel::default();
        for index in 0..200 {
            let reading = Reading { seen: Seen::Rock, hand: None, progress: Default::default() };
            let time = Timestamp::from_micros(index * 20_000);
            reel.push(Glimpse { side: 0, time, picture: GreyImage::new(16, 12), reading });
        }
        let (human, robot, result) = (Seen::Rock, Seen::Paper, Winner::Robot);
        let round =
            Round { t_ms: 3980.0, human, robot, result, lead_ms: Some(120.0), commit_ms: Some(3500.0) };
        let film = reel.film(1, &round);
        let times: Vec<_> = film["frames"].as_array().unwrap().iter().map(|frame| &frame["t_ms"]).collect();
        assert_eq!(times[film["knew"].as_u64().unwrap() as usize], 3500.0);
        assert_eq!((times[0], times[times.len() - 1]), (&json!(3300.0), &json!(3720.0)));
        assert_eq!(reel.film(2, &Round { commit_ms: Some(100.0), ..round }), Value::Null);
    }
}
