//! `roshambot hand calibrate`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use super::keyboard::{HELP, Keyboard};
use crate::cli::options::Target;
use crate::cli::output;
use crate::run::Stop;
use crate::settings;
use roshambot_core::rules::Pose;
use roshambot_hands::{Calibration, Calibrator, Hand, HandSpec, HandState, Key, TRAVEL_MS};

const LEFT: &str = "calibration was left before its end, and nothing was saved";
const UNADJUSTED: &str = "the piped keys adjusted nothing, so nothing was saved; calibrate from a terminal, \
                          or pipe keys that set a limit or the travel time";
const TRAVEL_NUDGE_MS: i64 = 10;
/// The rest between two swings, which lets the servos cool and the eye follow.
const BETWEEN_SWINGS: Duration = Duration::from_millis(700);

pub fn run(target: Target) -> anyhow::Result<()> {
    let files = target.settings.files();
    let settings = files.load_those_that_exist()?.announced();
    let spec = settings.choose_hand(target.hand.hand);
    output::message(format!("Calibrating {spec}. Keep your fingers clear of the hand.\n{HELP}\n"));

    let mut keyboard = Keyboard::open(Stop::on_signals()?).context("cannot read the keyboard")?;
    let stored = settings.for_opening(&spec)?;
    let mut calibration = find_limits(&spec, stored.clone(), &mut keyboard)?;
    // A pipe cannot watch the hand, so its Enter vouches for nothing.
    let is_vouched_for = keyboard.is_terminal || calibration != stored;
    calibration.mark_calibrated();
    let unadjusted = calibration.clone();
    if is_vouched_for {
        find_travel(&spec, &mut calibration, &mut keyboard)?;
    } else {
        read_travel(&mut calibration, &keyboard)?;
        ensure!(calibration != unadjusted, UNADJUSTED);
    }
    drop(keyboard);

    files.for_calibration().iter().try_for_each(|path| save(path, &spec, &calibration))?;
    output::line("Try it with `roshambot hand test`.")
}

/// A calibration takes minutes, so one that cannot go to `path` goes to a temporary folder.
fn save(path: &Path, spec: &HandSpec, calibration: &Calibration) -> anyhow::Result<()> {
    if let Err(error) = settings::save_calibration(path, spec, calibration) {
        let spare = tempfile::Builder::new().prefix("roshambot-").tempdir().map(tempfile::TempDir::keep);
        let spare = spare.ok().map(|folder| folder.join(settings::FILE_NAME));
        return Err(
            match spare.filter(|spare| settings::save_calibration(spare, spec, calibration).is_ok()) {
                Some(spare) => {
                    error.context(format!("the calibration was saved to {} instead", spare.display()))
                }
                None => error,
            },
        );
    }
    output::line(format!("Saved to {}.", path.display()))
}

/// `prompt`, unless the hand has a fault that the owner should see first.
fn with_state(hand: &Hand, prompt: String) -> String {
    let status = hand.monitor().status();
    match status.warning {
        _ if status.state != HandState::Ready => status.message,
        Some(warning) => format!("{prompt} ({warning})"),
        None => prompt,
    }
}

fn find_limits(
    spec: &HandSpec,
    calibration: Calibration,
    keyboard: &mut Keyboard,
) -> anyhow::Result<Calibration> {
    let mut steps = Calibrator::new(calibration);
    if steps.positions().is_none() {
        return Ok(steps.calibration);
    }
    keyboard.show("Connecting...".into());
    let mut hand = Hand::open(spec, steps.unrestricted())?;
    while let Some(positions) = steps.positions() {
        hand.try_out(&positions);
        let key = loop {
            keyboard.show(with_state(&hand, steps.prompt()));
            if let Some(key) = keyboard.next(Instant::now() + Duration::from_millis(250)) {
                break key;
            }
        };
        if key == Key::Quit {
            bail!(LEFT);
        }
        steps.press(key);
    }
    Ok(steps.calibration)
}

/// The hand closes, and turns back after the time being tried. The eye is good at seeing whether the
/// fist was whole at that moment, where a stopwatch would be far too slow.
fn find_travel(
    spec: &HandSpec,
    calibration: &mut Calibration,
    keyboard: &mut Keyboard,
) -> anyhow::Result<()> {
    keyboard.show("Connecting at full speed...".into());
    let mut hand = Hand::open(spec, calibration.clone())?;
    let mut pose = Pose::Rock;
    let mut turn = Instant::now();
    loop {
        let millis = calibration.travel.as_millis() as u64;
        let prompt =
            format!("travel time {millis} ms: find the shortest at which the fist still closes fully");
        keyboard.show(with_state(&hand, prompt));
        match keyboard.next(turn) {
            None => {
                pose = if pose == Pose::Rock { Pose::Paper } else { Pose::Rock };
                hand.send(pose);
                turn = Instant::now()
                    + calibration.travel
                    + if pose == Pose::Rock { Duration::ZERO } else { BETWEEN_SWINGS };
            }
            Some(Key::Nudge(count)) => nudge_travel(calibration, count),
            Some(key @ (Key::Accept | Key::Quit)) => {
                hand.send(Pose::Rest);
                return if key == Key::Accept { Ok(()) } else { bail!(LEFT) };
            }
            Some(_) => {}
        }
    }
}

/// Takes the travel time from the keys alone, without moving the hand at full speed.
fn read_travel(calibration: &mut Calibration, keyboard: &Keyboard) -> anyhow::Result<()> {
    loop {
        match keyboard.next(Instant::now() + BETWEEN_SWINGS) {
            Some(Key::Nudge(count)) => nudge_travel(calibration, count),
            Some(Key::Accept) => return Ok(()),
            Some(Key::Quit) => bail!(LEFT),
            _ => {}
        }
    }
}

fn nudge_travel(calibration: &mut Calibration, count: i32) {
    let millis =
        (calibration.travel.as_millis() as u64).saturating_add_signed(i64::from(count) * TRAVEL_NUDGE_MS);
    calibration.travel = Duration::from_millis(millis.clamp(*TRAVEL_MS.start(), *TRAVEL_MS.end()));
}
