//! Finds a slow camera inside a faster stream, which sends each picture more than once.
//!
//! A still scene repeats itself too, so only the gaps between pictures that clearly differ are measured.

use ndarray::{Array2, Zip, s};

use crate::statistics::median;
use roshambot_core::picture::GreyView;

/// One pixel in this many each way is compared.
const SPACING: isize = 4;
/// The least mean squared difference, in grey levels, that shows a new picture. A sensor's noise reaches it.
const CLEAR_CHANGE: f64 = 1.0;
/// A repeat that has been compressed differs a little, but by less than this fraction of the change before it.
const REPEAT_FRACTION: f64 = 1.0 / 16.0;
/// 15 fps inside 120. A longer gap is a still scene between key frames.
const LONGEST_GAP: usize = 8;
const FEWEST_GAPS: usize = 8;
/// 25 fps inside 30 gives 1.2, and the turning points of a smooth movement under 1.1.
const REPEATING: f64 = 1.15;

#[derive(Default)]
pub(super) struct Repeats {
    /// The last frame's index, and its compared pixels.
    last: Option<(u64, Array2<u8>)>,
    /// Each frame's mean squared difference from the one before, if that one was seen.
    changes: Vec<Option<f64>>,
}

impl Repeats {
    pub fn add(&mut self, index: u64, picture: GreyView<'_>) {
        let now = picture.array().slice(s![..;SPACING, ..;SPACING]).to_owned();
        let before = self.last.take().filter(|(last, pixels)| last + 1 == index && pixels.dim() == now.dim());
        let add_square = |sum: f64, now: &u8, before: &u8| sum + f64::from(now.abs_diff(*before)).powi(2);
        let change =
            before.map(|(_, before)| Zip::from(&now).and(&before).fold(0.0, add_square) / now.len() as f64);
        self.changes.push(change);
        self.last = Some((index, now));
    }

    /// How many times each picture is sent, if that is clearly more than once.
    pub fn frames_a_picture(&self) -> Option<f64> {
        let gaps = self.gaps();
        let usual = median(gaps.iter().copied())?;
        // A steady camera's gaps differ by a frame at most. The others are pauses in the scene.
        let steady: Vec<_> = gaps.into_iter().filter(|gap| (gap - usual).abs() <= 1.0).collect();
        let mean = steady.iter().sum::<f64>() / steady.len() as f64;
        (steady.len() >= FEWEST_GAPS && mean >= REPEATING).then_some(mean)
    }

    /// The frames from each clearly new picture to the next new one.
    fn gaps(&self) -> Vec<f64> {
        let mut gaps = Vec::new();
        let mut later = self.changes.as_slice();
        while let Some(&change) = later.split_off_first() {
            let Some(change) = change.filter(|&change| change >= CLEAR_CHANGE) else { continue };
            let is_repeat = |next: &&Option<f64>| next.is_some_and(|next| next < REPEAT_FRACTION * change);
            let repeats = later.iter().take(LONGEST_GAP).take_while(is_repeat).count();
            if repeats < LONGEST_GAP && matches!(later.get(repeats), Some(Some(_))) {
                gaps.push(repeats as f64 + 1.0);
                later = &later[repeats..];
            }
        }
        gaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(pattern: &[f64]) -> Option<f64> {
        let changes = pattern.repeat(12).into_iter().chain([50.0]).map(Some).collect();
        Repeats { last: None, changes }.frames_a_picture()
    }

    #[test]
    fn repeats_are_counted_through_compression_and_at_uneven_rates() {
        assert_eq!(found(&[50.0, 0.0]), Some(2.0));
        assert_eq!(found(&[50.0, 1.5, 0.5]), Some(3.0));
        assert_eq!(found(&[8.0, 8.0, 0.0]), Some(1.5));
    }

    #[test]
    fn still_scenes_key_frames_and_turning_points_are_no_repeats() {
        assert_eq!(found(&[0.0]), None);
        assert_eq!(found(&[0.3, 0.0]), None);
        assert_eq!(found(&[&[5.0][..], &[0.0; 11]].concat()), None);
        assert_eq!(found(&[90.0, 60.0, 20.0, 0.1, 20.0, 60.0, 80.0, 99.0]), None);
    }
}
