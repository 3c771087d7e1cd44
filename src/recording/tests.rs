use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crossbeam_channel::{bounded, never, unbounded};

use super::format::{self, Encoder, FIRST_PLAN};
use super::frames::{Coding, Planes};
use super::job::{Job, QueuedFrame};
use super::stretches::stretches_in;
use super::{Cues, Keep, LabelledSet, Limits, Next, PromptedThrow, Recorder};
use crate::footage::tests::{assert_hues, drawn, hues, mangled, owned_colour};
use crate::footage::{Clip, StoredFrame};
use roshambot_core::colour::{ColourImage, ColourView, NEUTRAL};
use roshambot_core::detector::Classification;
use roshambot_core::event::{Cause, Command, Missed, Round};
use roshambot_core::frame::Frame;
use roshambot_core::geometry::{FractionRect, Rect};
use roshambot_core::picture::GreyImage;
use roshambot_core::pipeline::Step;
use roshambot_core::round::{Phase, Plan, Progress};
use roshambot_core::rules::{Mode, Pose, Seen, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tuning::Tuning;

const SAMPLE_V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/formats/recording-v1.rec");
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/formats/recording-v2.rec");
const TUNING: Tuning = Tuning {
    mode: Mode::React,
    certainty: 0.3,
    play_area: FractionRect { left: 0.1, ..FractionRect::WHOLE },
    strokes: 4,
    lead_in: false,
};
const COMMAND: Command = Command::new(0.0, 0, Seen::Rock, Pose::Paper);

fn step(phase: Phase) -> Step {
    Step {
        command: (phase == Phase::Commit).then_some(COMMAND),
        round: None,
        classification: Classification { seen: Seen::None, confidence: 0.0, hand: None },
        progress: Progress { phase, ..Progress::default() },
        ..Step::default()
    }
}

/// The same with a hand in view.
fn in_view(phase: Phase) -> Step {
    let mut step = step(phase);
    step.classification.hand = Some(Rect { x0: 16.0, y0: -3.0, x1: 32.0, y1: 24.0 });
    step
}

/// Frames come ten a second.
fn frame(picture: &GreyImage, index: u64) -> Frame<'_> {
    Frame { picture: picture.view().into(), index, time: Timestamp::from_micros(index * 100_000) }
}

fn noise(side: usize, seed: u64) -> GreyImage {
    let mut picture = GreyImage::new(side, side);
    fastrand::Rng::with_seed(seed).fill(picture.pixels_mut());
    picture
}

fn cap(megabytes: u32) -> Limits {
    Limits { record_max_mb: Some(megabytes), record_max_age: None }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let mut tries = (0..60_000).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    assert!(tries.any(|_| is_done()));
}

/// Records frames of noise as a live loop does, with the step that `script` gives for each index.
fn feed(recorder: &mut Recorder, side: usize, frames: u64, script: impl Fn(u64) -> Step) {
    for index in 0..frames {
        if recorder.record(frame(&noise(side, index), index), &script(index)) == Next::Restart {
            recorder.restart(TUNING);
        }
    }
}

/// A move at each of `throws`, and a rest 3 s later.
fn moves(throws: &[u64]) -> impl Fn(u64) -> Step {
    |index| {
        let mut step = step(if throws.contains(&index) { Phase::Commit } else { Phase::Idle });
        if throws.contains(&index.wrapping_sub(30)) {
            step.command = Some(Command::new(0.0, index, Seen::None, Pose::Rest));
        }
        step
    }
}

/// Returns the notices.
fn record(folder: &Path, cap_mb: u32, side: usize, frames: u64, throws: &[u64]) -> Vec<String> {
    let mut recorder = Recorder::open(folder, cap(cap_mb), TUNING, Keep::Tries).unwrap();
    feed(&mut recorder, side, frames, moves(throws));
    recorder.finish()
}

/// The frames that are kept of `script`, followed by the step `last`.
fn kept(frames: u64, script: impl Fn(u64) -> Step, last: Step) -> Vec<Played> {
    let folder = tempfile::tempdir().unwrap();
    let mut recorder = Recorder::open(folder.path(), cap(10), TUNING, Keep::Tries).unwrap();
    feed(&mut recorder, 8, frames, script);
    recorder.record_end(&last);
    assert_eq!(recorder.finish(), [""; 0]);
    if stretches_in(folder.path()).unwrap().is_empty() { Vec::new() } else { play(folder.path()).unwrap().0 }
}

fn blank(side: usize) -> ColourImage {
    drawn(side, side, |_, _| NEUTRAL).into()
}

type Played = (u64, u64, ColourImage, Cues);

fn play(path: &Path) -> anyhow::Result<(Vec<Played>, Vec<String>)> {
    let mut clip = Clip::open(path, None)?;
    let mut played = Vec::new();
    while let Some(StoredFrame { frame, cues, .. }) = clip.next_stored()? {
        played.push((frame.index, frame.time.as_micros(), owned_colour(frame.picture), cues.unwrap()));
    }
    // These tests' few pixels are dark.
    Ok((played, clip.warnings().into_iter().filter(|warning| !warning.contains("nearly black")).collect()))
}

#[test]
fn rounds_are_kept_from_the_reset_before_them_and_idle_stretches_are_not() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(record(folder.path(), 10, 8, 400, &[100, 300]), [""; 0]);
    let (played, _) = play(folder.path()).unwrap();
    // An idle stretch has 31 frames, and an eventful one ends at the rest.
    let indexes: Vec<u64> = played.iter().map(|frame| frame.0).collect();
    assert_eq!(indexes, (93..=130).chain(286..=330).collect::<Vec<_>>());
    for (index, micros, picture, cues) in played {
        let is_after_the_try = (110..=130).contains(&index) || index >= 310;
        let wanted = if is_after_the_try { blank(8) } else { noise(8, index).into() };
        assert_eq!((micros, picture), (index * 100_000, wanted));
        assert_eq!(cues.restart, [93, 286].contains(&index).then_some(TUNING));
    }
    record(folder.path(), 10, 8, 5, &[1]);
    assert_eq!(stretches_in(folder.path()).unwrap().len(), 3, "a second run adds to the first");
}

#[test]
fn an_empty_scene_keeps_its_pixels_if_a_hand_follows_it() {
    let script = |index| if index == 25 { in_view(Phase::Idle) } else { moves(&[1])(index) };
    let played = kept(100, script, Step::default());
    let blanks = played.iter().filter(|frame| frame.2 == blank(8)).map(|frame| frame.0);
    assert_eq!(Vec::from_iter(blanks), Vec::from_iter(41..=55));
}

#[test]
fn one_who_passes_after_a_throw_is_blanked_unless_the_rest_sees_them() {
    for (passes, last_with_pixels) in [(15, 10), (25, 40)] {
        let (jobs, queue) = unbounded();
        let mut recorder = Recorder::with_channels(Some(jobs), never(), never(), Tuning::default());
        feed(
            &mut recorder,
            2,
            45,
            |index| if index == passes { in_view(Phase::Idle) } else { moves(&[1])(index) },
        );
        let last = queue.try_iter().filter(|job| !job.is_empty).last().and_then(|job| job.frame);
        assert_eq!(last.unwrap().index, last_with_pixels);
    }
}

#[test]
fn a_try_with_no_command_is_kept_whole_and_a_passer_by_is_not() {
    let missed = Step { missed: Some(Missed::new(0.0, Cause::TooSmall)), ..Step::default() };
    let advice = serde_json::from_str(r#"{"t_ms": 0, "why": "too_dark"}"#).ok();
    let ending_in = |last: Step| {
        move |index| match index {
            40..300 => Step { glimpsed: true, ..Step::default() },
            300 => last,
            _ => Step::default(),
        }
    };
    for last in [missed, Step { advice, ..Step::default() }] {
        let played = kept(400, ending_in(last), Step::default());
        assert!(played.iter().map(|frame| frame.0).eq(31..=330));
        assert_eq!(played.iter().filter(|frame| frame.3.restart.is_some()).count(), 1);
    }
    assert_eq!(kept(400, ending_in(Step::default()), Step::default()), []);
    assert_eq!(kept(400, |_| in_view(Phase::Idle), Step::default()), []);
    assert!(
        kept(50, ending_in(missed), missed).iter().map(|frame| frame.0).eq(31..50),
        "the frames end first"
    );
}

#[test]
fn a_hand_that_waits_in_view_ends_stretches_but_draws_no_reset() {
    let glimpsed = Step { glimpsed: true, ..Step::default() };
    for (step, frames, starts) in
        [(in_view(Phase::Idle), 500, [0, 201, 401]), (glimpsed, 1300, [0, 601, 1201])]
    {
        let (jobs, queue) = unbounded();
        let mut recorder = Recorder::with_channels(Some(jobs), never(), never(), TUNING);
        let picture = noise(2, 0);
        assert!((0..frames).all(|index| recorder.record(frame(&picture, index), &step) == Next::Continue));
        let queued = queue.try_iter().filter_map(|job| job.frame);
        assert!(queued.filter(|frame| frame.restart.is_some()).map(|frame| frame.index).eq(starts));
    }
}

#[test]
fn only_old_stretches_are_deleted_and_that_frees_their_room() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let sample = fs::read(SAMPLE).unwrap();
    let large = [sample.clone(), vec![0; 1_000_000]].concat();
    let old = [("000001.rec", &large[..]), ("000002.rec", b"another program's"), ("best.rec", &sample)];
    for (name, bytes) in old {
        fs::write(path(name), bytes).unwrap();
        let file = fs::File::options().append(true).open(path(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(25)).unwrap();
    }
    fs::write(path("000003.rec"), &sample).unwrap();
    assert_eq!(record(folder.path(), 1, 8, 5, &[1]).len(), 1, "with no age, the folder stays full");
    let limits = Limits { record_max_age: Some(Duration::from_hours(24)), ..cap(1) };
    let mut recorder = Recorder::open(folder.path(), limits, TUNING, Keep::Tries).unwrap();
    feed(&mut recorder, 8, 5, moves(&[1]));
    assert_eq!(recorder.finish(), [""; 0]);
    let names = ["000001.rec", "000002.rec", "best.rec", "000003.rec", "000004.rec"];
    assert_eq!(names.map(|name| path(name).exists()), [false, true, true, true, true]);
}

#[test]
fn the_cap_holds_across_runs_and_is_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let notices = record(folder.path(), 1, 140, 600, &[1, 100, 200, 300, 400, 500]);
        assert!(matches!(&notices[..], [notice] if notice.contains("--record-max-mb")), "{notices:?}");
        let sizes =
            stretches_in(folder.path()).unwrap().into_iter().map(|(_, path)| path.metadata().unwrap().len());
        assert!((500_000..=1_000_000).contains(&sizes.sum::<u64>()));
        assert_eq!(play(folder.path()).unwrap().1, [""; 0]);
    }
}

#[test]
fn trouble_clears_when_a_later_round_is_on_the_disk_and_is_told_again_when_it_returns() {
    let folder = tempfile::tempdir().unwrap();
    let mut recorder = Recorder::open(folder.path(), cap(1), TUNING, Keep::Tries).unwrap();
    let over_the_cap = noise(1100, 0);
    let small = noise(8, 0);
    let round = Step { round: Some(Round::new(0.0, Seen::Rock, Seen::Paper)), ..step(Phase::Idle) };
    for index in [0, 2] {
        recorder.restart(TUNING);
        let _ = recorder.record(frame(&over_the_cap, index), &round);
        wait_until(|| recorder.notice().is_some());
        assert!(!recorder.has_recovered());
        recorder.restart(TUNING);
        let _ = recorder.record(frame(&small, index + 1), &round);
        wait_until(|| recorder.has_recovered());
        assert!(!recorder.has_recovered(), "it is told once");
    }
}

#[test]
fn a_hung_disk_costs_bounded_memory_and_never_leaves_a_hole_in_a_stretch() {
    let (jobs, queue) = unbounded();
    let (returns, spares) = bounded(99);
    let mut recorder = Recorder::with_channels(Some(jobs), spares, never(), TUNING);
    let picture = GreyImage::new(2048, 2048);
    for index in 0..40 {
        assert_eq!(recorder.record(frame(&picture, index), &in_view(Phase::WindUp)), Next::Continue);
    }
    assert_eq!(queue.len(), 16);
    assert!(recorder.notice().unwrap().contains("too slow"));
    queue.try_iter().for_each(|job| returns.send(job.frame.unwrap().picture).unwrap());
    for index in 40..43 {
        assert_eq!(
            (recorder.record(frame(&picture, index), &in_view(Phase::Idle)), queue.len()),
            (Next::Continue, 0)
        );
    }
    let allocations = allocation_counter::measure(|| {
        assert_eq!(recorder.record(frame(&picture, 43), &in_view(Phase::Idle)), Next::Continue)
    });
    assert_eq!((allocations.count_total, queue.recv().unwrap().frame.unwrap().restart), (0, Some(TUNING)));
}

fn grey_sample_frames() -> Vec<Played> {
    let cues = |restart, plan| Cues { restart, plan };
    vec![
        (7, 233_333, drawn(3, 2, |x, y| (x + 10 * y) as u8).into(), cues(Some(TUNING), FIRST_PLAN)),
        (9, 300_001, drawn(2, 2, |x, _| 255 * x as u8).into(), cues(None, Plan::Show(Shape::Scissors))),
    ]
}

/// Colour that comes raw, changes in four ways that suit the four predictors, gives way to grey, and ends blank.
fn sample_frames() -> Vec<Played> {
    let plane = |width, index: usize| {
        drawn(width, 11, move |x, y| {
            let grain = (x * x * 31 + y * y * y * 17 + x * y * 7) % 61;
            let noise = (x * 7 + y * y * 5 + index * x * y * 3 + index) % (3 + 8 * (y / 8));
            [grain, (x + 2 * y) * index, grain + index * (x + y), 90 + noise][x / 16] as u8
        })
    };
    let picture = |index| match index {
        7..10 => {
            let [luma, cb, cr] =
                [(60, index), (30, index + 1), (30, 2 * index)].map(|(width, at)| plane(width, at));
            owned_colour(ColourView::new(luma.view(), cb.view(), cr.view()).unwrap())
        }
        10 => plane(5, index).into(),
        _ => drawn(5, 11, |_, _| NEUTRAL).into(),
    };
    let cues = |index| Cues { restart: (index == 7).then_some(TUNING), plan: FIRST_PLAN };
    (7..12).map(|index| (index, index * 33_333, picture(index as usize), cues(index))).collect()
}

fn sample_bytes() -> Vec<u8> {
    let mut encoder = Encoder::default();
    let mut planes = Planes::default();
    encoder.start(TUNING).unwrap();
    for (index, micros, picture, Cues { restart, plan }) in sample_frames() {
        let frame = QueuedFrame { restart, plan, index, time: Timestamp::from_micros(micros), picture };
        let missed = (index == 10).then_some(Missed::new(333.3, Cause::CutOff));
        let job = Job::new(
            Some(frame),
            &Step { missed, command: restart.map(|_| COMMAND), ..Step::default() },
            false,
        );
        let coding = if index == 7 { Coding::Raw } else { Coding::Predicted };
        encoder.job(restart.map(|_| plan), &job, (index < 11).then_some((&mut planes, coding))).unwrap();
    }
    encoder.bytes
}

#[test]
fn a_version_1_recording_opens_whole() {
    assert_eq!(play(Path::new(SAMPLE_V1)).unwrap(), (grey_sample_frames(), Vec::new()));
}

#[test]
fn the_stored_sample_opens_and_is_what_is_written_today() {
    assert_eq!(play(Path::new(SAMPLE)).unwrap(), (sample_frames(), Vec::new()));
    assert!(fs::read(SAMPLE).unwrap() == sample_bytes());
}

#[test]
fn interleaved_colour_is_recorded_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = noise(16, 3);
    let picture = ColourView::from_yuyv(bytes.pixels(), 6, 16, 16).unwrap();
    let mut recorder = Recorder::open(folder.path(), cap(1), TUNING, Keep::All).unwrap();
    let _ = recorder.record(Frame { picture, index: 0, time: Timestamp::ZERO }, &step(Phase::Idle));
    assert_eq!(recorder.finish(), [""; 0]);
    assert_eq!(play(folder.path()).unwrap().0[0].2, owned_colour(picture));
}

#[test]
fn the_photos_of_a_prompted_set_are_in_colour() {
    let folder = tempfile::tempdir().unwrap();
    let picture = ColourImage::from_rgb(hues(64, 48).as_bytes(), 64, 48).unwrap();
    LabelledSet::open(folder.path(), "ana", Default::default())
        .unwrap()
        .add_background(picture.view())
        .unwrap();
    let saved = crate::footage::load_photo(&folder.path().join("backgrounds/venue/000001.jpg")).unwrap();
    assert_hues(saved.view(), "a background");
}

#[test]
fn a_stretch_torn_at_any_byte_spoils_neither_its_whole_frames_nor_later_stretches() {
    let folder = tempfile::tempdir().unwrap();
    let whole = fs::read(SAMPLE).unwrap();
    fs::write(folder.path().join("000002.rec"), &whole).unwrap();
    // The samples of the raw frame are all alike in this.
    for length in (0..200).chain(1400..whole.len()) {
        fs::write(folder.path().join("000001.rec"), &whole[..length]).unwrap();
        let (played, warnings) = play(folder.path()).unwrap();
        assert!(played.ends_with(&sample_frames()), "{length}");
        if length == whole.len() - 1 {
            assert!(
                played.len() == 2 * sample_frames().len() - 1
                    && warnings[0].contains("000001.rec is truncated")
            );
        }
    }
}

#[test]
fn damage_and_newer_versions_are_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let whole = fs::read(SAMPLE).unwrap();
    for (at, named) in [(8, "version 3 recording"), (whole.len() - 2, "damaged")] {
        let mut bytes = whole.clone();
        bytes[at] = bytes[at].wrapping_add(1);
        fs::write(&file, bytes).unwrap();
        assert!(format!("{:#}", play(file.path()).unwrap_err()).contains(named));
    }
    mangled(&whole, 2000).for_each(|bytes| format::fuzz(&bytes));
    mangled(&fs::read(SAMPLE_V1).unwrap(), 2000).for_each(|bytes| format::fuzz(&bytes));
    let mut body = vec![0; 16];
    Planes::default().encode(&sample_frames()[0].2, Coding::Predicted, &mut body);
    mangled(&body, 2000).for_each(|body| format::fuzz(&body));
}

/// A four-second throw of a block that swings until frame `lands`.
fn throw(lands: u64) -> PromptedThrow {
    let mut throw = PromptedThrow::new(Shape::Rock, Duration::from_secs(4));
    for index in 0.. {
        let top = index.min(lands) as usize % 2 * 20;
        let picture =
            drawn(
                64,
                48,
                |x, y| if (16..32).contains(&x) && (top..top + 16).contains(&y) { 200 } else { 50 },
            );
        if throw.observe(frame(&picture, index), &in_view(Phase::Idle)) {
            break;
        }
    }
    throw
}

#[test]
fn a_throw_that_the_model_misses_is_timed_by_its_motion() {
    let folder = tempfile::tempdir().unwrap();
    let set = LabelledSet::open(folder.path(), "Zoë \"Z\"", Default::default()).unwrap();
    assert!(set.add(1, &throw(0)).unwrap().unwrap_err().contains("nothing moved"));
    assert!(set.add(1, &throw(39)).unwrap().unwrap_err().contains("hold the shape"));
    set.add(1, &throw(21)).unwrap().unwrap();
    let text = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        text("labels.jsonl").trim_end(),
        r#"{"file":"000001.rec","kind":"throw","shape":"rock","onset_ms":null,"formed_ms":2100.0,"#
            .to_owned()
            + r#""timed_by":"motion","fps":10.0,"person":"Zoë \"Z\"","seen":"none"}"#
    );
    let row = serde_json::json!({
        "file": "venue/000001-2.jpg", "marks": [{"label": "rock", "box": [0.25, 0.0, 0.5, 0.5]}], "landmarks": []
    });
    assert_eq!(text("train/labels.jsonl").lines().last(), Some(row.to_string().as_str()));
    assert_eq!(
        crate::footage::load_photo(&folder.path().join("train/venue/000001-2.jpg")).unwrap().view().width(),
        64
    );
}
