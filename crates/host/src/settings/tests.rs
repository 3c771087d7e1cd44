use std::fs;
use std::path::Path;
use std::time::Duration;

use super::read::{self, fuzz};
use super::{Settings, save_calibration};
use roshambot_core::geometry::FractionRect;
use roshambot_core::rules::{Mode, Pose};
use roshambot_core::tuning::Tuning;
use roshambot_hands::{Calibration, HandKind, HandSpec, Transport};

const SAMPLE: &str = include_str!("../../../../fixtures/formats/settings-v1.toml");
const CUSTOM: &str = "[hands.custom]\nrock = 'R'\npaper = 'P'\n";

fn parse(text: &str) -> Result<Settings, String> {
    read::parse(text, Path::new("a.toml")).map_err(|error| error.0)
}

impl Settings {
    fn of(&self, kind: &str) -> Calibration {
        self.calibration(kind.parse().unwrap())
    }
}

fn load(path: &Path) -> Settings {
    parse(&read::read_text(path).unwrap().unwrap()).unwrap()
}

#[test]
fn a_nearer_file_changes_only_the_keys_that_it_has() {
    let users = format!(
        "strokes = 4\nhand = 'lsc:a'\n[hands.lsc]\ncalibrated = true\n\
         thumb = {{ open = 1400, closed = 1600, ready = 1450 }}\n{CUSTOM}scissors = 'S'\nrelax = 'X'"
    );
    let over = |text: &str| read::parse_over(parse(&users).unwrap(), text, Path::new("b.toml")).unwrap();
    let both =
        over("mode = 'react'\n[hands.lsc]\nstagger_ms = 20\nthumb.id = 9\n[hands.custom]\ntravel_ms = 9");
    let hand = both.of("lsc");
    let thumb = hand.joints[0];
    assert_eq!((both.tuning.mode, both.tuning.strokes, both.hand.kind.name()), (Mode::React, 4, "lsc"));
    assert_eq!((hand.calibrated, hand.stagger), (true, Duration::from_millis(20)));
    assert_eq!((thumb.address, thumb.open, thumb.closed, thumb.ready), (9, 1400, 1600, 1450));
    assert_eq!(both.of("custom").own.bytes("relax"), b"X");
    assert_eq!(over(&format!("{CUSTOM}scissors = 'V'")).of("custom").own.bytes("relax"), b"");
    assert!(!over("hands.lsc.calibrated = false").of("lsc").calibrated);
}

#[test]
fn the_limits_of_a_recording_are_read_and_checked() {
    let limits = |settings: Settings| (settings.record_max_mb, settings.record_max_age);
    assert_eq!(parse("").map(limits), Ok((None, None)));
    let both = parse("record_max_mb = 500\nrecord_max_days = 0.5").map(limits);
    assert_eq!(both, Ok((Some(500), Some(Duration::from_hours(12)))));
    for wrong in ["days = 0", "days = -1", "days = nan", "days = 1e300", "days = '7'", "mb = 0", "mb = 1.5"] {
        assert!(
            parse(&format!("record_max_{wrong}")).unwrap_err().contains("line 1: `record_max_"),
            "{wrong}"
        );
    }
}

#[test]
fn the_stored_sample_of_version_1_is_read() {
    let settings = parse(SAMPLE).unwrap();
    assert_eq!(settings.camera.as_deref(), Some("/dev/video2"));
    let play_area = FractionRect { left: 0.5, ..FractionRect::WHOLE };
    assert_eq!(
        settings.tuning,
        Tuning { mode: Mode::React, certainty: 0.25, play_area, strokes: 4, lead_in: false }
    );
    let maestro = settings.of("maestro");
    assert_eq!(maestro.travel, Duration::from_millis(120));
    assert_eq!(maestro.transport, Transport::Serial { baud: 57_600 });
    assert_eq!((maestro.relax_after.as_secs(), maestro.stagger.as_millis()), (20, 15));
    assert_eq!(maestro.joints[0].address, 5);
    assert_eq!(maestro.positions(Pose::Scissors), [1100, 1050, 1000, 2000, 2000]);
    assert_eq!(maestro.positions(Pose::Ready)[..2], [1400, 1450]);
    assert_eq!(settings.of("native").own.switch("early_pulses"), Some(false));
    assert_eq!(settings.of("leap").own.number("current_ma"), Some(550));
    assert_eq!(settings.of("amazinghand").positions(Pose::Scissors)[0], 470);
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
        (
            "\ncertainy = 1",
            "line 2: `certainy` is wrong: unknown field `certainy`, expected one of `version`",
        ),
        ("certainty = 1.5", "`certainty` is 1.5, but must be a number from 0 to 1"),
        ("certainty = nan", "`certainty` is nan"),
        ("certainty = 0,5", "decimals take a point"),
        ("mode = react", "straight quotes"),
        ("mode = 'cheat'", "`mode` is wrong: unknown variant `cheat`, expected one of `throw`"),
        ("camera = -1", "`camera` is wrong: expected a camera's number"),
        ("play_area = [0, '0', 1, 1]", "line 1: `play_area` is wrong: expected a number"),
        ("version = 0", "`version` is 0"),
        ("hands.leap = 1", "expected a table of the hand's settings"),
        ("hands.lsc.ring = [900, 1000]", "expected a table such as"),
        ("hands.lsc.ring.pin = 9", "`hands.lsc.ring.pin` is not a setting"),
        ("hands.dextra.relax_after_s = 1", "is not a setting"),
        ("hands.leap.current_ma = 551", "from 10 to 550"),
        ("[hands.lsc.ring]\n\nopen = '900'", "line 3: `hands.lsc.ring.open` is wrong: expected a number"),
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
fn a_custom_pose_is_text_or_hex_however_that_is_spaced() {
    for (written, bytes) in [
        (r#"scissors = "S\r\n""#, &b"S\r\n"[..]),
        ("scissors = { hex = 'AA 02 55' }", &[0xAA, 2, 0x55]),
        ("scissors.hex = ' aa0255 '", &[0xAA, 2, 0x55]),
        ("[hands.custom.scissors]\nhex = '0xAA, 0x02,0x55'", &[0xAA, 2, 0x55]),
    ] {
        let custom = parse(&format!("{CUSTOM}{written}")).unwrap().of("custom").own;
        assert_eq!(Pose::ALL.map(|pose| custom.bytes(pose.name())), [b"R", b"P", bytes, b"", b""]);
    }
}

#[test]
fn a_custom_hand_that_would_not_do_as_meant_is_warned_of() {
    let warnings = |written| parse(&format!("{CUSTOM}{written}")).unwrap().of("custom").warnings();
    assert!(warnings("scissors = 'S\\n'\nrest = 'P'").concat().contains("double quotes"));
    assert_eq!(warnings("scissors = \"S\\n\"\nrelax = 'X'"), [""; 0]);
}

#[test]
fn a_mistake_in_a_custom_hand_is_named_with_its_line() {
    let long = format!("scissors = '{}'", "S".repeat(513));
    for (written, named) in [
        ("", "line 2: `hands.custom` has no bytes for `scissors`"),
        ("scissors = ''", "line 2: `hands.custom` has no bytes for `scissors`"),
        ("scisors = 'S'", "line 5: `hands.custom.scisors` is not a setting; did you mean `scissors`?"),
        (
            "scissors = { hex = 'AA 2 5' }",
            "line 5: `hands.custom.scissors.hex` is 'AA 2 5', but must be two hex",
        ),
        ("scissors = { hex = 'AG' }", "line 5: `hands.custom.scissors.hex` is 'AG'"),
        ("scissors = { hex = '0x' }", "line 5: `hands.custom.scissors.hex` is '0x'"),
        ("scissors = { hex = 0xAA }", "line 5: `hands.custom.scissors` is wrong: expected text"),
        ("scissors = { hex = 'AA', run = 'ls' }", "line 5: `hands.custom.scissors` is wrong: expected text"),
        ("scissors = { run = 'ls' }", "line 5: `hands.custom.scissors` is wrong: expected text"),
        (r#"scissors = "\xAA""#, "line 5: `hands.custom.scissors` has a \\x above 7F"),
        ("scissors = 2", "line 5: `hands.custom.scissors` is wrong: expected text"),
        (&long, "line 5: `hands.custom.scissors` has 513 bytes"),
    ] {
        let error = parse(&format!("\n{CUSTOM}{written}")).unwrap_err();
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn a_wrist_is_there_only_where_it_is_set_and_on_the_virtual_hand() {
    let travel = |hand: Calibration| hand.wrist_travel().map(|travel| travel.as_millis());
    let released = parse(SAMPLE).unwrap();
    for kind in HandKind::all() {
        assert_eq!(travel(released.calibration(kind)), kind.make().is_simulated.then_some(180));
        assert_eq!(travel(Calibration::typical(kind)), kind.make().is_simulated.then_some(180));
    }
    let text = format!(
        "hands.sim.wrist = false\n[hands.firmata]\ncalibrated = true\nwrist = {{ up = 900, down = 1400, travel_ms = 90 }}\n\
         {CUSTOM}scissors = 'S'\nup = 'U'\ndown = 'D'"
    );
    let settings = parse(&text).unwrap();
    assert_eq!(
        ["sim", "firmata", "custom"].map(|kind| travel(settings.of(kind))),
        [None, Some(90), Some(180)]
    );

    let over = |text: &str| read::parse_over(settings.clone(), text, Path::new("b.toml")).unwrap();
    let servo = over("hands.firmata.wrist.up = 950").of("firmata").wrist.unwrap();
    assert_eq!((servo.address, servo.up, servo.down), (11, 950, 1400));
    assert_eq!(travel(over("hands.custom.wrist.travel_ms = 70").of("custom")), Some(70));
    for kind in ["firmata", "custom"] {
        assert_eq!(travel(over(&format!("hands.{kind}.wrist = false")).of(kind)), None);
    }
}

#[test]
fn ready_has_a_default_of_its_own_with_a_wrist_unless_it_is_set() {
    let fingers = "[hands.native]\nindex = { open = 1200, closed = 2200 }\nring.ready = 1500\n";
    let fitted = "wrist = { up = 1700, down = 1300 }";
    for (wrist, travel_ms, curl) in [("", 60, 0.5), (fitted, 150, 0.5), (fitted, 60, 0.6), (fitted, 20, 0.75)]
    {
        let ready = parse(&format!("{fingers}travel_ms = {travel_ms}\n{wrist}"))
            .unwrap()
            .of("native")
            .positions(Pose::Ready);
        let [thumb, index] = [1000.0, 1200.0].map(|open| (open + 1000.0 * curl) as u16);
        assert_eq!(ready, [thumb, index, thumb, 1500, thumb]);
    }
}

#[test]
fn a_mistake_in_a_wrist_is_named_with_its_remedy() {
    let custom = format!("{CUSTOM}scissors = 'S'\n");
    for (text, named) in [
        ("hands.native.wrist.up = 1700", "`hands.native.wrist` has no `down`; a wrist needs both"),
        ("hands.lsc.wrist.travel_ms = 90", "`hands.lsc.wrist` has no `up`"),
        ("hands.lsc.wrist = { up = 900, down = 900 }", "has 900 for both `up` and `down`; set them apart"),
        (
            "hands.firmata.wrist = { up = 500, down = 900 }",
            "wrist.up` is 500, but must be a whole number from 544",
        ),
        (
            "hands.lsc.wrist = { id = 2, up = 900, down = 990 }",
            "wrist` and `index` both have id 2; give each its own",
        ),
        (
            "[hands.maestro]\nring.channel = 5\nwrist = { up = 900, down = 990 }",
            "line 3: `hands.maestro.wrist` and `ring`",
        ),
        ("hands.native.wrist = { pin = 7 }", "`hands.native.wrist.pin` is not a setting"),
        ("hands.native.wrist = true", "expected a table such as { up = 1700, down = 1300 }, or false"),
        ("hands.native.up = 1700", "`hands.native.up` belongs to the wrist; write `wrist = {"),
        ("hands.leap.wrist = { up = 900, down = 990 }", "drives no wrist on `leap`; remove it"),
        (&format!("{custom}down = 'D'"), "line 5: `hands.custom.down` has no `up` beside it"),
        (&format!("{custom}wrist.travel_ms = 90"), "has no bytes to move it; put `up` and `down`"),
        (&format!("{custom}wrist.up = 'U'"), "`hands.custom.wrist.up` is in the wrong table"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn a_saved_wrist_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let custom = format!("{CUSTOM}scissors = 'S'\n");
    let wristed = format!("{custom}up = 'U'\ndown = 'D'\nwrist.travel_ms = 90");
    for (kind, start, text) in [
        ("lsc", "", "hands.lsc.wrist = { id = 9, up = 900, down = 1400, travel_ms = 90 }"),
        ("native", "hands.native.wrist = false", "hands.native.wrist = { up = 900, down = 1400 }"),
        ("custom", "", &wristed),
        ("custom", &wristed, &custom),
    ] {
        fs::write(&path, start).unwrap();
        let calibration = parse(text).unwrap().of(kind);
        save_calibration(&path, &kind.parse().unwrap(), &calibration).unwrap();
        assert_eq!(load(&path).of(kind), calibration);
    }
}

#[test]
fn a_calibration_past_the_makers_limits_opens_whole_with_a_warning() {
    let text = "[hands.lsc]\nring = { open = 2300, closed = 600 }\n[hands.amazinghand]\nindex_2.open = 1000";
    let settings = parse(text).unwrap();
    let [lsc, amazing] = ["lsc", "amazinghand"].map(|kind| settings.of(kind));
    assert_eq!([Pose::Paper, Pose::Rock].map(|pose| lsc.positions(pose)[3]), [2300, 600]);
    assert_eq!([Pose::Paper, Pose::Scissors].map(|pose| amazing.positions(pose)[1]), [1000, 1023]);
    assert!(
        lsc.warnings()
            .concat()
            .starts_with("`hands.lsc.ring` goes to 2300 µs, outside its maker's 900 to 2000")
    );
    assert_eq!((lsc.warnings().len(), amazing.warnings().len()), (1, 1));
    assert!(HandKind::all().all(|kind| parse(SAMPLE).unwrap().calibration(kind).warnings().is_empty()));
}

#[test]
fn files_from_windows_editors_read_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let windows = format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(load(&path), parse(SAMPLE).unwrap());
    }
}

#[test]
fn pasted_spaces_capitals_and_a_decimal_point_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let loose = SAMPLE.replace(" = ", "\u{A0}=\u{A0}").replace("react", " React").replace("120", "120.0");
    fs::write(&path, loose).unwrap();
    assert_eq!(load(&path), parse(SAMPLE).unwrap());
}

#[test]
fn a_saved_calibration_reads_back_and_the_rest_of_the_file_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    for start in ["", SAMPLE, "hands = { leap = { current_ma = 200 } }", "hands.native.thumb.open = 900"] {
        fs::write(&path, start).unwrap();
        // A custom hand cannot be calibrated before it has bytes.
        for kind in HandKind::all().filter(|kind| kind.name() != "custom") {
            let before = load(&path);
            let mut calibration = before.calibration(kind);
            calibration.mark_calibrated();
            calibration.joints.iter_mut().for_each(|joint| joint.set_ends(joint.ready, joint.closed, 0.4));
            save_calibration(&path, &HandSpec { kind, port: Some(r"\\.\COM12".into()) }, &calibration)
                .unwrap();
            let after = load(&path);
            assert_eq!((after.calibration(kind), after.tuning), (calibration, before.tuning));
        }
        let comment = "# with the 6 V supply";
        assert_eq!(fs::read_to_string(&path).unwrap().contains(comment), start.contains(comment));
        assert_eq!(load(&path).hand.to_string(), r"inspire:\\.\COM12");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_damaged_file_never_panics_or_yields_a_pose_outside_the_mechanism() {
    let mut random = fastrand::Rng::with_seed(2);
    let sample =
        format!("{SAMPLE}{CUSTOM}scissors.hex = 'AA 02 55'\n[hands.lsc.wrist]\nup = 1501\ndown = 1500");
    for _ in 0..3000 {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        }
        fuzz(&bytes);
    }
}
