//! The leads that the model card measures over real throws.

use roshambot_core::rules::Shape;

/// The medians of the row "everyone" in models/README.md, which a test holds them to.
const LEAD_MS: f64 = 133.0;
const ROCK_LEAD_MS: f64 = 100.0;
/// The frame interval of its footage.
const FRAME_MS: f64 = 1000.0 / 30.0;

/// How long before a `thrown` shape lands its answer is usually decided. Evidence waits half a frame on average for
/// its exposure, so a camera that is faster than the card's gains half the difference.
pub(crate) fn usual_lead_ms(thrown: Shape, frame_ms: f64) -> f64 {
    let measured_ms = if thrown == Shape::Rock { ROCK_LEAD_MS } else { LEAD_MS };
    measured_ms + (FRAME_MS - frame_ms) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_leads_are_the_model_cards() {
        let row = |start: &str| {
            let line = include_str!("../../models/README.md").lines().find(|line| line.starts_with(start));
            line.unwrap().split('|').map(str::trim)
        };
        let figure = |column: &str| {
            let (_, cell) =
                row("| set | throws").zip(row("| everyone")).find(|(name, _)| *name == column).unwrap();
            cell.replace('−', "-").parse::<f64>().unwrap()
        };
        assert_eq!([LEAD_MS, ROCK_LEAD_MS], ["lead, ms", "rock's lead, ms"].map(figure));
    }
}
