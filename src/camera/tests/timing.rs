//! Clocks and rates, in simulated time.

use std::time::{Duration, Instant, SystemTime};

use crate::camera::backlog::Backlog;
use crate::camera::pipe::Pace;
use crate::camera::status::RateMeter;
use crate::camera::timeline::Position;
use crate::camera::{CameraStatus, Condition, Description, Grab, Shot};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn stamps_from_another_clock_give_way_to_arrival_times() {
    let boot = Instant::now();
    let wall = SystemTime::now();
    let mut last = None;
    // Stamp and arrival in milliseconds since boot: sound, sound, zero, ahead, backward, sound.
    let frames = [(5000, 5020), (5033, 5060), (0, 5090), (99_000, 5120), (5100, 5150), (5166, 5180)];
    let positions = frames.map(|(stamp, arrival)| {
        let shot = Shot { captured: boot + ms(stamp), driver_stamped: true, ..Shot::now() };
        let position =
            *last.insert(Position::after(last, shot, false, boot + ms(arrival), wall + ms(arrival)));
        (position.time.as_millis(), position.driver_stamped)
    });
    assert_eq!(
        positions,
        [(0.0, true), (33.0, true), (90.0, false), (120.0, false), (150.0, false), (166.0, true)]
    );
}

#[test]
fn a_night_of_sleep_is_a_gap_and_a_clock_set_back_is_not() {
    let now = Instant::now();
    let wall = SystemTime::now();
    let night = Duration::from_secs(12 * 3600);
    let first = Position::after(None, Shot { captured: now, ..Shot::now() }, true, now, wall);
    let gaps = |awake, wall| {
        Position::after(Some(first), Shot { captured: now + awake, ..Shot::now() }, false, now + awake, wall)
            .gaps
    };
    assert_eq!([gaps(ms(33), wall + ms(33)), gaps(ms(33), wall - night)], [0, 0]);
    assert_eq!([gaps(ms(33), wall + night), gaps(night, wall + night)], [1, 1]);
}

#[test]
fn a_camera_that_halves_its_rate_is_reported_once_and_again_when_it_recovers() {
    let source = Description { granted_fps: Some(30.0), reconnects: true, ..Description::default() };
    let mut meter = RateMeter::default();
    let mut at = Instant::now();
    let mut news = Vec::new();
    for index in 0..900 {
        at += Duration::from_secs(1) / if index / 300 == 1 { 15 } else { 30 };
        if meter.count(index, at, source.granted_fps) {
            news.push(CameraStatus::working(&source, meter.fps, meter.slow));
        }
    }
    let conditions: Vec<_> = news.iter().map(|status| status.condition).collect();
    assert_eq!(conditions, [Condition::Ready, Condition::Slow, Condition::Ready]);
    assert!(news[0].message.ends_with("granted 30 fps, measured 30 fps"), "{news:?}");
    assert!(news[1].message.contains("add light"), "{news:?}");
}

/// The time of the hundredth frame of a stream that claims 50 fps, and how long that frame may wait for the
/// one before it to be read, when frames are written at `written`.
fn piped(written: impl Fn(u64) -> u64) -> (f64, Duration) {
    let start = Instant::now();
    let mut pace = None;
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
    let all_at_once = |_| 0;
    let half_rate = |index| index * 40;
    assert_eq!(piped(jittery), (2000.0, ms(0)));
    assert_eq!(piped(late_reader), (2000.0, ms(0)));
    assert_eq!(piped(all_at_once), (2000.0, ms(2000)));
    assert_eq!(piped(|index| index * 15), (2000.0, ms(500)));
    assert_eq!(piped(half_rate), (3750.0, ms(0)));
}

/// The frames that are dropped as old, of 200 that arrive at these times, and the longest delay that is told.
fn sifted(mut backlog: Backlog, arrival: impl Fn(u64) -> u64) -> (Vec<u64>, Duration) {
    let start = Instant::now();
    let mut dropped = Vec::new();
    let mut longest = Duration::ZERO;
    let mut counted = 0;
    for index in 0..200 {
        match backlog.sift(Shot { captured: start + ms(arrival(index)), ..Shot::now() }, None) {
            Grab::Frame(shot) => {
                assert_eq!(shot.after_cut, index > 0 && dropped.last() == Some(&(index - 1)));
                counted += shot.skipped;
            }
            Grab::Late(delay) => {
                dropped.push(index);
                longest = longest.max(delay);
            }
            Grab::Nothing | Grab::End => unreachable!(),
        }
    }
    assert_eq!(counted, dropped.len() as u64);
    (dropped, longest)
}

#[test]
fn a_backlog_is_dropped_until_the_stream_has_caught_up() {
    let live = Backlog::of_a_live_source;
    // Frames are taken every 20 ms, and those from 1 s to 3 s are held back.
    let stalled = |index: u64| if (50..150).contains(&index) { 3000 } else { index * 20 };
    assert_eq!(sifted(live(), stalled), ((50..148).collect(), ms(2000)));
    assert_eq!(sifted(Backlog::default(), stalled).0, [0; 0], "a file that is poured in");
    let trickled = |index: u64| if index < 50 { index * 20 } else { (index * 20).max(1500 + index * 10) };
    assert_eq!(sifted(live(), trickled), ((50..145).collect(), ms(1000)));
}

#[test]
fn a_pause_or_a_slow_camera_is_no_backlog() {
    let live = Backlog::of_a_live_source;
    let paused = |index: u64| index * 20 + if index < 50 { 0 } else { 5000 };
    assert_eq!(sifted(live(), paused).0, (50..63).collect::<Vec<_>>());
    assert_eq!(sifted(live(), |index| index * 500).0, [0; 0]);
    assert_eq!(sifted(live(), |index| index * 20 + index.saturating_sub(50) * 480).0, [51]);
}
