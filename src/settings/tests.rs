use std::fs;
use std::time::Duration;

use super::*;
use crate::game::rules::{Mode, Pose};
use crate::picture::Rect;

const SAMPLE: &str = include_str!("../../fixtures/formats/settings-v1.toml");

fn parse(text: &str) -> Result<Settings, String> {
    read::parse(text, Path::new("a.toml")).map_err(|error| error.0)
}

#[test]
fn the_stored_sample_of_version_1_is_read() {
    let settings = parse(SAMPLE).unwrap();
    assert_eq!(settings.camera.as_deref(), Some("/dev/video2"));
    let play_area = Rect { x0: 0.5, ..Rect::WHOLE };
    assert_eq!(settings.tuning, Tuning { mode: Mode::React, certainty: 0.25, play_area, strokes: 4 });
    let maestro = settings.calibration(HandKind::Maestro);
    assert_eq!((maestro.travel, maestro.baud), (Duration::from_millis(120), 57_600));
    assert_eq!((maestro.relax_after.as_secs(), maestro.stagger.as_millis()), (20, 15));
    assert_eq!(maestro.joints[0].address, 5);
    assert_eq!(maestro.positions(Pose::Scissors), [1100, 1050, 1000, 2000, 2000]);
    assert_eq!(maestro.positions(Pose::Ready)[..2], [1400, 1450]);
    assert!(!settings.calibration(HandKind::Native).early_pulses);
    assert_eq!(settings.calibration(HandKind::Leap).current_ma, 550);
    assert_eq!(settings.calibration(HandKind::AmazingHand).positions(Pose::Scissors)[0], 470);
}

#[test]
fn a_flag_overrides_the_stored_hand_and_borrows_its_port() {
    let settings = parse(SAMPLE).unwrap();
    let chosen = |flag: &str| settings.choose_hand(flag.parse().ok()).to_string();
    assert_eq!(chosen(""), "maestro:/dev/ttyACM0");
    assert_eq!(chosen("maestro"), "maestro:/dev/ttyACM0");
    assert_eq!(chosen("maestro:COM3"), "maestro:COM3");
    assert_eq!(chosen("leap"), "leap");
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (text, named) in [
        ("\ncertainy = 1", "line 2: `certainy` is not a setting; did you mean `certainty`?"),
        ("certainty = 1.5", "`certainty` is 1.5, but must be a number from 0 to 1"),
        ("certainty = nan", "`certainty` is nan"),
        ("certainty = 0,5", "decimals take a point"),
        ("mode = react", "straight quotes"),
        ("mode = 'cheat'", "`mode` is 'cheat'"),
        ("strokes = 2.5", "a whole number from 2 to 6"),
        ("play_area = [0, 0, 640, 480]", "`play_area` is [0, 0, 640, 480]"),
        ("hand = 'lep'", "`lep` is not a kind of hand"),
        ("version = 2\nnew = 1", "`version` is 2, but this roshambot reads 1; update it"),
        ("[hands.mastro]", "did you mean `maestro`?"),
        (
            "[hands.native]\nthumb = { open = 90 }",
            "line 2: `hands.native.thumb.open` is 90, but must be a whole number from 500 to 2500",
        ),
        ("[hands.native.ring]\nready = 2100", "from 1000 to 2000"),
        ("[hands.native]\ncurrent_ma = 300", "`hands.native.current_ma` is not a setting"),
        ("[hands.firmata.index]\npin = 3", "both have pin 3"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.starts_with("a.toml") && error.contains(named), "{error}");
    }
}

#[test]
fn files_from_windows_editors_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (path, windows) = (folder.path().join("a.toml"), format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n")));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(Settings::load(Some(&path)).unwrap(), parse(SAMPLE).unwrap());
    }
}

#[test]
fn a_saved_calibration_reads_back_and_the_rest_of_the_file_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    for start in ["", SAMPLE, "hands = { leap = { current_ma = 200 } }", "hands.native.thumb.open = 900"] {
        fs::write(&path, start).unwrap();
        for kind in HandKind::ALL {
            let before = Settings::load(Some(&path)).unwrap();
            let mut calibration = before.calibration(kind);
            calibration.mark_calibrated();
            calibration.joints.iter_mut().for_each(|joint| joint.set_ends(joint.ready, joint.closed));
            save_calibration(&path, &HandSpec { kind, port: Some(r"\\.\COM12".into()) }, &calibration)
                .unwrap();
            let after = Settings::load(Some(&path)).unwrap();
            assert_eq!((after.calibration(kind), after.tuning), (calibration, before.tuning));
        }
        let comment = "# with the 6 V supply";
        assert_eq!(fs::read_to_string(&path).unwrap().contains(comment), start.contains(comment));
        assert_eq!(Settings::load(Some(&path)).unwrap().hand.to_string(), r"inspire:\\.\COM12");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_damaged_file_never_panics_or_yields_a_pose_outside_the_mechanism() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        }
        fuzz(&bytes);
    }
}
