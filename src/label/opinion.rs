//! The forecaster's opinion of a whole track. Live, it gets whatever the tracker could make out in the moment.

use roshambot_core::forecaster::{Forecast, Forecaster, Hints};
use roshambot_core::models::Models;
use roshambot_core::sample::{Neighbour, Observation, Sample, TrackId};
use roshambot_core::time::Timestamp;

use super::track::{Moment, Scene, Track};

/// A neighbour's pace is its greatest over this many frames.
const RECENT: usize = 8;

/// A forecast for each frame.
pub(super) fn forecasts(scene: &Scene, hand: usize, models: &Models, hints: Hints) -> Vec<Forecast> {
    let mut forecaster = Forecaster::new(models);
    let mut forecast = |frame: usize| {
        let others = scene.tracks.iter().enumerate().filter(|&(other, _)| other != hand);
        let others = others.filter_map(|(_, track)| Some((track, track.moments[frame]?)));
        let speeds = others.clone().map(|(track, moment)| {
            let Moment { detection, .. } = moment;
            pace(scene, track, frame) * detection.crop.side / detection.reading.square.side
                * detection.confidence()
        });
        let seen = scene.tracks[hand].moments[frame].map(|Moment { detection, .. }| {
            let square = detection.reading.square;
            let credible = others.filter(|(_, other)| other.detection.confidence() > 0.4);
            let neighbours = credible.map(|(track, Moment { detection: other, .. })| Neighbour {
                offset: (other.reading.square.centre - square.centre) * square.side.recip(),
                open: other.reading.fingers.iter().sum::<f32>() / 4.0,
                peak_speed: (frame.saturating_sub(RECENT)..=frame)
                    .map(|frame| pace(scene, track, frame))
                    .fold(0.0, f32::max),
            });
            Observation {
                reading: detection.reading,
                score: detection.score,
                motion: detection.motion,
                size: square.side / (scene.area.width() * scene.area.height()).max(1.0).sqrt(),
                margin: square.margin(scene.area),
                near: neighbours.min_by(|a, b| a.offset.length().total_cmp(&b.offset.length())),
            }
        });
        let sample = Sample {
            frame: frame as u64,
            time: Timestamp::from_millis(scene.times_ms[frame]),
            track: TrackId(1),
            leading: true,
            motion_energy: scene.motion_energy[frame],
            others_speed: speeds.fold(0.0, f32::max),
            seen,
        };
        forecaster.update(&sample, hints)
    };
    (0..scene.times_ms.len()).map(&mut forecast).collect()
}

/// In the hand's own crops a second.
fn pace(scene: &Scene, track: &Track, frame: usize) -> f32 {
    let moved = || {
        Some(
            track.moments[frame.checked_sub(1)?]?
                .detection
                .crop
                .distance(track.moments[frame]?.detection.crop),
        )
    };
    moved().unwrap_or(0.0) * 1000.0 / scene.frame_ms as f32
}
