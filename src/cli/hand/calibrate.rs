//! `roshambot hand calibrate`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use super::keyboard::{HELP, Keyboard, WRIST_HELP};
use crate::cli::options::Target;
use crate::cli::output;
use crate::run::Stop;
use crate::settings;
use roshambot_core::rules::{Pose, Wrist};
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
    let stored = settings.for_opening(&spec)?;
    let steps = Calibrator::new(stored.clone());
    let wrist_help = if steps.can_add_wrist() { format!("{WRIST_HELP}\n") } else { String::new() };
    output::message(format!(
        "Calibrating {spec}. Keep your fingers clear of the hand.\n{HELP}\n{wrist_help}"
    ));

    let mut keyboard = Keyboard::open(Stop::on_signals()?).context("cannot read the keyboard")?;
    let mut calibration = find_limits(&spec, steps, &mut keyboard)?;
    // A pipe cannot watch the hand, so its Enter vouches for nothing.
    let is_vouched_for = keyboard.is_terminal || calibration != stored;
    calibration.mark_calibrated();
    let unadjusted = calibration.clone();
    if is_vouched_for {
        keyboard.show("Connecting at full speed...".into());
        let mut hand = Hand::open(&spec, calibration.clone())?;
        Part::all(&calibration)
            .try_for_each(|part| find_travel(part, &mut hand, &mut calibration, &mut keyboard))?;
    } else {
        Part::all(&calibration).try_for_each(|part| read_travel(part.travel(&mut calibration), &keyboard))?;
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
    mut steps: Calibrator,
    keyboard: &mut Keyboard,
) -> anyhow::Result<Calibration> {
    if steps.positions().is_none() {
        return Ok(steps.calibration);
    }
    keyboard.show("Connecting...".into());
    let mut hand = Hand::open(spec, steps.unrestricted())?;
    let wrist_address = |steps: &Calibrator| steps.calibration.wrist.map(|servo| servo.address);
    let mut opened_with = wrist_address(&steps);
    while let Some(positions) = steps.positions() {
        let wrist = steps.wrist_position();
        // A link drives, and relaxes, only the servos that it was opened with.
        if wrist.is_some() && opened_with != wrist_address(&steps) {
            keyboard.show("Connecting with the wrist...".into());
            drop(hand);
            hand = Hand::open(spec, steps.unrestricted())?;
            opened_with = wrist_address(&steps);
        }
        hand.try_out(&positions);
        wrist.into_iter().for_each(|position| hand.try_out_wrist(position));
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

/// What has a travel time.
#[derive(Clone, Copy)]
enum Part {
    Fingers,
    Wrist,
}

impl Part {
    fn all(calibration: &Calibration) -> impl Iterator<Item = Self> + use<> {
        [Self::Fingers].into_iter().chain(calibration.has_own_wrist().then_some(Self::Wrist))
    }

    fn travel(self, calibration: &mut Calibration) -> &mut Duration {
        match self {
            Self::Fingers => &mut calibration.travel,
            Self::Wrist => &mut calibration.wrist_stroke,
        }
    }

    fn prompt(self, travel: Duration) -> String {
        let (name, aim) = match self {
            Self::Fingers => ("travel time", "the fist still closes fully"),
            Self::Wrist => ("wrist's travel time", "it still rises fully"),
        };
        format!("{name} {} ms: find the shortest at which {aim}", travel.as_millis())
    }

    /// Sends it out to its far end, or back.
    fn swing(self, hand: &mut Hand, is_out: bool) {
        match self {
            Self::Fingers => hand.send(if is_out { Pose::Rock } else { Pose::Paper }),
            Self::Wrist => hand.send_wrist(if is_out { Wrist::Up } else { Wrist::Down }),
        };
    }
}

/// The part sets out, and turns back after the time being tried. The eye is good at seeing whether it
/// had arrived at that moment, where a stopwatch would be far too slow.
fn find_travel(
    part: Part,
    hand: &mut Hand,
    calibration: &mut Calibration,
    keyboard: &mut Keyboard,
) -> anyhow::Result<()> {
    let travel = part.travel(calibration);
    let mut is_out = true;
    let mut turn = Instant::now();
    loop {
        keyboard.show(with_state(hand, part.prompt(*travel)));
        match keyboard.next(turn) {
            None => {
                is_out = !is_out;
                part.swing(hand, is_out);
                turn = Instant::now() + *travel + if is_out { Duration::ZERO } else { BETWEEN_SWINGS };
            }
            Some(Key::Nudge(count)) => nudge_travel(travel, count),
            Some(key @ (Key::Accept | Key::Quit)) => {
                hand.send(Pose::Rest);
                return if key == Key::Accept { Ok(()) } else { bail!(LEFT) };
            }
            Some(_) => {}
        }
    }
}

/// Takes a travel time from the keys alone, without moving the hand at full speed.
fn read_travel(travel: &mut Duration, keyboard: &Keyboard) -> anyhow::Result<()> {
    loop {
        match keyboard.next(Instant::now() + BETWEEN_SWINGS) {
            Some(Key::Nudge(count)) => nudge_travel(travel, count),
            Some(Key::Accept) => return Ok(()),
            Some(Key::Quit) => bail!(LEFT),
            _ => {}
        }
    }
}

fn nudge_travel(travel: &mut Duration, count: i32) {
    let millis = (travel.as_millis() as u64).saturating_add_signed(i64::from(count) * TRAVEL_NUDGE_MS);
    *travel = Duration::from_millis(millis.clamp(*TRAVEL_MS.start(), *TRAVEL_MS.end()));
}
