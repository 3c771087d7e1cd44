//! Each delay counts once, whatever is known of it.

use std::time::{Duration, Instant};

use super::*;
use roshambot_core::rules::Pose;
use roshambot_core::time::Timestamp;
use roshambot_hands::{Calibration, Hand, HandSpec, Transport};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A pose takes 1 ms on the wire, and 50 from half open.
fn hand() -> Calibration {
    let typical = Calibration::typical("custom".parse().unwrap());
    Calibration { travel: ms(100), transport: Transport::Serial { baud: 20_000 }, ..typical }
}

fn camera() -> Camera<'static> {
    Camera::at(Some(50.0), Some(4.0))
}

fn rig(camera: &Camera<'_>, loops: &[(Signal, f64, f64)]) -> Delays {
    let measured = |&(signal, begun_ms, complete_ms)| Loop {
        camera: self::camera().mode,
        hand: HandSetup::of(&HandSpec::default(), &hand()),
        signal,
        begun_ms,
        complete_ms,
        frame_ms: 20.0,
    };
    let mut delays = Delays::new(&hand(), loops.iter().map(measured).collect());
    delays.use_camera(camera);
    delays
}

/// A frame that arrived `age_ms` after its stamp, if it has one, and the moment 2 ms later.
fn frame(age_ms: Option<u64>) -> (Receipt, Instant) {
    let captured = Instant::now();
    let arrived = captured + ms(age_ms.unwrap_or(0));
    (Receipt { captured, driver_stamped: age_ms.is_some(), arrived }, arrived + ms(2))
}

fn timing(delays: &Delays, age_ms: Option<u64>) -> Timing {
    let (receipt, written) = frame(age_ms);
    delays.answer(Pose::Rock, receipt.until(written)).timing(100.0)
}

#[test]
fn the_transfer_counts_once_with_any_kind_of_stamp() {
    for (stamps_frame_start, age_ms, camera_ms, basis) in [
        (false, None, 22, Basis::Modelled),
        (true, None, 22, Basis::Modelled),
        (true, Some(7), 9, Basis::PartlyMeasured),
        (false, Some(1), 22, Basis::Modelled),
        (false, Some(30), 32, Basis::Modelled),
    ] {
        let delays = rig(&Camera { stamps_frame_start, ..camera() }, &[]);
        let timing = timing(&delays, age_ms);
        assert_eq!(timing.camera, Span { ms: camera_ms as f64, basis });
        assert_eq!(timing.lead_ms, 100.0 - camera_ms as f64 - 2.0 - 51.0);
        let (receipt, now) = frame(age_ms);
        assert_eq!(delays.scene_age(receipt, now), ms(camera_ms + 2));
    }
}

#[test]
fn a_file_is_given_a_camera_at_its_own_rate_and_its_scene_has_no_age() {
    let mut delays = Delays::new(&hand(), Vec::new());
    // Every third frame is missing, and there is a cut.
    for index in (0..30).filter(|index| index % 3 != 0) {
        delays.follow(index, Timestamp::ZERO + ms(10 * index + 5000 * (index / 25)));
    }
    assert_eq!(
        delays.answer(Pose::Rock, Passage::default()).timing(0.0).to_string(),
        "fingers 67 ms late, visibly (modelled: hand 51.0 ms; assumed: camera 15.0 ms, computing 1.0 ms)"
    );
    let (receipt, now) = frame(None);
    assert_eq!(delays.scene_age(receipt, now), Duration::ZERO);
}

#[test]
fn a_loop_replaces_the_model_and_the_stamp_and_leaves_out_the_wait_for_an_exposure() {
    // The wire takes 1 ms, the camera 60, and the wait 10. The fingers start after 8, and move for 200.
    let led = (Signal::Led, 69.0, 73.0);
    let fingers = (Signal::Fingers, 109.0, 249.0);
    let camera = Camera { stamps_frame_start: true, ..camera() };
    for (loops, camera_ms, hand_ms, basis) in [
        (&[led][..], 60.0, 51.0, Basis::PartlyMeasured),
        (&[fingers], 68.0, 101.0, Basis::Measured),
        (&[fingers, led], 60.0, 109.0, Basis::Measured),
    ] {
        let delays = rig(&camera, loops);
        let timing = timing(&delays, Some(7));
        assert_eq!(timing.camera, Span { ms: camera_ms, basis: Basis::Measured });
        assert_eq!(timing.hand, Span { ms: hand_ms, basis });
        assert_eq!(tenths(millis(delays.hand_delay(Pose::Rock))), hand_ms);
    }
}

#[test]
fn a_loop_holds_only_for_its_own_camera_and_mode() {
    let mode = camera().mode;
    for mode in [
        CameraMode { name: "another".into(), ..mode.clone() },
        CameraMode { format: "MJPEG".into(), ..mode.clone() },
        CameraMode { width: 320, ..mode.clone() },
        CameraMode { fps: Some(60.0), ..mode.clone() },
        CameraMode { exposure_ms: None, ..mode },
    ] {
        let mut delays = rig(&camera(), &[(Signal::Fingers, 109.0, 249.0)]);
        delays.use_camera(&Camera { mode, ..camera() });
        let timing = timing(&delays, None);
        assert_eq!([timing.camera.basis, timing.hand.basis], [Basis::Modelled; 2]);
    }
}

#[test]
fn a_modelled_hand_arrives_when_its_driver_says() {
    let spec = HandSpec::default();
    let calibration = Calibration { stagger: ms(5), ..Calibration::preset(spec.kind) };
    let mut delays = Delays::new(&calibration, Vec::new());
    let mut hand = Hand::open(&spec, calibration).unwrap();
    for pose in [Pose::Rock, Pose::Ready, Pose::Paper, Pose::Scissors, Pose::Rest, Pose::Paper] {
        hand.send(pose);
        let modelled_ms = delays.send(pose, Passage::default()).timing(0.0).hand.ms;
        assert!(pose.shape().is_none() || (modelled_ms - millis(hand.arrival())).abs() < 0.11, "{pose}");
    }
}

#[test]
fn the_verdict_goes_by_the_lead_as_it_is_shown() {
    let verdicts = [5.0, -0.4, -0.6, -60.4, -60.6].map(Verdict::of);
    assert_eq!(
        verdicts,
        [Verdict::Early, Verdict::Early, Verdict::Unnoticed, Verdict::Unnoticed, Verdict::Late]
    );
}
