//! Clocks and rates, in simulated time.

use std::time::{Duration, Instant, SystemTime};

use crate::camera::health::RateMeter;
use crate::camera::pipe::Pace;
use crate::camera::timeline::Place;
use crate::camera::{Condition, Description, Health, Shot};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn stamps_from_another_clock_give_way_to_arrival_times() {
    let (boot, wall) = (Instant::now(), SystemTime::now());
    let mut last = None;
    // Stamp and arrival in milliseconds since boot: sound, sound, zero, ahead, backward, sound.
    let frames = [(5000, 5020), (5033, 5060), (0, 5090), (99_000, 5120), (5100, 5150), (5166, 5180)];
    let places = frames.map(|(stamp, arrival)| {
        let shot = Shot { captured: boot + ms(stamp), driver_stamped: true, ..Shot::now() };
        let place = *last.insert(Place::after(last, shot, false, boot + ms(arrival), wall + ms(arrival)));
        (place.time.as_millis(), place.driver_stamped)
    });
    assert_eq!(
        places,
        [(0.0, true), (33.0, true), (90.0, false), (120.0, false), (150.0, false), (166.0, true)]
    );
}

#[test]
fn a_night_of_sleep_is_a_gap_and_a_clock_set_back_is_not() {
    let (now, wall, night) = (Instant::now(), SystemTime::now(), Duration::from_secs(12 * 3600));
    let first = Place::after(None, Shot { captured: now, ..Shot::now() }, true, now, wall);
    let gaps = |awake, wall| {
        Place::after(Some(first), Shot { captured: now + awake, ..Shot::now() }, false, now + awake, wall)
            .gaps
    };
    assert_eq!([gaps(ms(33), wall + ms(33)), gaps(ms(33), wall - night)], [0, 0]);
    assert_eq!([gaps(ms(33), wall + night), gaps(night, wall + night)], [1, 1]);
}

#[test]
fn a_camera_that_halves_its_rate_is_reported_once_and_again_when_it_recovers() {
    let source = Description { granted_fps: Some(30.0), reconnects: true, ..Description::default() };
    let (mut meter, mut at, mut news) = (RateMeter::default(), Instant::now(), Vec::new());
    for index in 0..900 {
        at += Duration::from_secs(1) / if index / 300 == 1 { 15 } else { 30 };
        if meter.count(index, at, source.granted_fps) {
            news.push(Health::working(&source, meter.fps, meter.slow));
        }
    }
    let conditions: Vec<_> = news.iter().map(|health| health.condition).collect();
    assert_eq!(conditions, [Condition::Ready, Condition::Slow, Condition::Ready]);
    assert!(news[0].message.ends_with("granted 30 fps, measured 30 fps"), "{news:?}");
    assert!(news[1].message.contains("add light"), "{news:?}");
}

/// The time of the hundredth frame of a stream that claims 50 fps, and how long that frame may wait for the
/// one before it to be read, when frames are written at `written`.
fn piped(written: impl Fn(u64) -> u64) -> (f64, Duration) {
    let (start, mut pace) = (Instant::now(), None);
    let mut shot = Shot { captured: start, ..Shot::now() };
    for index in 0..=100 {
        let captured = shot.captured.max(start + ms(written(index)));
        shot = Pace::apply(&mut pace, 50.0, shot.captured, Shot { captured, ..shot });
    }
    (shot.time.unwrap().as_millis(), shot.due.unwrap() - shot.captured)
}

#[test]
fn a_piped_stream_keeps_its_own_rate_unless_it_falls_behind() {
    let jittery = |index| index * 20 + index % 3 * 3;
    let late_reader = |index: u64| (index * 20).saturating_sub(400);
    let (all_at_once, half_rate) = (|_| 0, |index| index * 40);
    assert_eq!(piped(jittery), (2000.0, ms(0)));
    assert_eq!(piped(late_reader), (2000.0, ms(0)));
    assert_eq!(piped(all_at_once), (2000.0, ms(2000)));
    assert_eq!(piped(half_rate), (3750.0, ms(0)));
}
