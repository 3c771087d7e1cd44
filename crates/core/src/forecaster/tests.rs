//! The shipped forecaster on scripted tracks, with no pictures.

use super::*;
use crate::fixtures::{self, MODELS};
use crate::geometry::Point;
use crate::rules::{Seen, Shape};
use crate::sample::{Observation, Sample, TrackId};

const HINTS: Hints = Hints { strokes: 3, lead_in: false };
const WAIT_MS: f32 = 500.0;
const BEAT_MS: f32 = 500.0;
const LANDING_MS: f32 = WAIT_MS + 3.0 * BEAT_MS;

/// A fist that waits, pumps three times, and takes `shape` a little before it lands.
fn throw(shape: Shape, fps: f32) -> impl Iterator<Item = Sample> {
    (0..(2.7 * fps) as u64).map(move |frame| {
        let ms = frame as f32 * 1000.0 / fps;
        let phase = (ms.clamp(WAIT_MS, LANDING_MS) - WAIT_MS) / BEAT_MS * std::f32::consts::TAU;
        let seen = if ms < LANDING_MS - 130.0 { Seen::Rock } else { shape.into() };
        let motion = if (WAIT_MS..LANDING_MS).contains(&ms) { 0.4 } else { 0.0 };
        let still = fixtures::observation(seen, Point { x: 300.0, y: 220.0 + 80.0 * phase.cos() });
        let sample = fixtures::sample(TrackId(1), frame, ms.into(), Some(Observation { motion, ..still }));
        Sample { motion_energy: 0.05 * motion, ..sample }
    })
}

/// The forecast for the last of the samples up to `ms`.
fn forecast_at(ms: f32, samples: impl Iterator<Item = Sample>) -> Forecast {
    let mut forecaster = Forecaster::new(&MODELS);
    let so_far = samples.take_while(|sample| sample.time.as_millis() <= ms.into());
    so_far.map(|sample| forecaster.update(&sample, HINTS)).last().unwrap()
}

#[test]
fn a_wind_up_is_counted_and_its_shape_is_forecast_before_it_lands_at_any_frame_rate() {
    for (shape, fps) in Shape::ALL.into_iter().flat_map(|shape| [30.0, 120.0, 1000.0].map(|fps| (shape, fps)))
    {
        let pumping = forecast_at(WAIT_MS + 2.3 * BEAT_MS, throw(shape, fps));
        assert!(pumping.wind_up > LIKELY && pumping.strokes.round() == 2.0, "{shape} at {fps}: {pumping:?}");
        let landing = forecast_at(LANDING_MS - 30.0, throw(shape, fps));
        assert!(landing.probability(shape) > LIKELY, "{shape} at {fps}: {landing:?}");
    }
}

#[test]
fn a_fist_that_only_waits_is_no_wind_up_and_no_shape_is_likely() {
    let fist = Some(fixtures::observation(Seen::Rock, Point::default()));
    let waiting = (0..).map(|frame| fixtures::sample(TrackId(1), frame, frame as f64 * 33.0, fist));
    let forecast = forecast_at(3000.0, waiting);
    assert!(
        forecast.probability(forecast.likeliest()) < LIKELY && forecast.wind_up < UNLIKELY,
        "{forecast:?}"
    );
}

#[test]
fn any_number_of_other_tracks_leaves_a_forecast_as_it_is() {
    let stranger = |sample: Sample| Sample { track: TrackId(2 + sample.frame as u32), ..sample };
    let crowded = throw(Shape::Paper, 30.0).flat_map(|sample| [stranger(sample), sample]);
    assert_eq!(forecast_at(LANDING_MS, crowded), forecast_at(LANDING_MS, throw(Shape::Paper, 30.0)));
}

#[test]
fn a_throw_is_final_only_after_it_has_been_held_and_then_knows_its_landing() {
    let mut forecaster = Forecaster::new(&MODELS);
    let mut watched = None;
    let judged = throw(Shape::Scissors, 30.0).find(|sample| {
        let forecast = forecaster.update(sample, HINTS);
        forecast.throwing() > LIKELY && {
            let throw = watched.get_or_insert(Throw::new(&forecast, sample.time));
            throw.update(&forecast, sample.time);
            throw.is_final(sample.time)
        }
    });
    let landing_ms = watched.unwrap().landing().unwrap().as_millis();
    assert_eq!(watched.unwrap().shape(), Shape::Scissors);
    assert!((landing_ms - f64::from(LANDING_MS)).abs() < 70.0, "{landing_ms}");
    assert!(judged.unwrap().time.as_millis() > landing_ms + 200.0);
}
