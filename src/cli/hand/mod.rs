//! `roshambot hand`: find, test and calibrate a robot hand.

mod calibrate;
mod keyboard;

use std::time::{Duration, Instant};

use serde_json::json;

use super::options::Target;
use super::output::{self, Output};
use crate::run::Stop;
use roshambot_core::rules::{Pose, Wrist};
use roshambot_hands::{Hand, HandKind, Probe, list_ports};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the serial ports and the kinds of hand; opens no port
    List(Output),
    /// Connect to a hand and cycle its poses and its wrist
    Test(TestArgs),
    /// Set each finger's limits, the ready pose, a wrist and the travel times from the keyboard
    Calibrate(Target),
}

#[derive(clap::Args)]
struct TestArgs {
    #[command(flatten)]
    target: Target,
    /// How often to go through the poses
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    cycles: u32,
    /// How long to hold each pose or wrist position after the hand has arrived
    #[arg(long, value_name = "MS", default_value_t = 500)]
    hold_ms: u16,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::List(output) => list(output),
        Action::Test(args) => test(args),
        Action::Calibrate(target) => calibrate::run(target),
    }
}

fn list(output: Output) -> anyhow::Result<()> {
    let ports = list_ports();
    if output.json {
        return ports.iter().try_for_each(output::json);
    }
    output::line(if ports.is_empty() {
        "No serial port was found; check the hand's USB cable."
    } else {
        "Ports:"
    })?;
    for info in &ports {
        let usb = info.usb.as_ref().map_or("not USB".into(), |ids| format!("USB {ids}"));
        output::line(format!("  {:14} {usb}  {}", info.port, info.product.as_deref().unwrap_or_default()))?;
        info.stable.iter().try_for_each(|name| output::line(format!("    also {name}")))?;
        if !info.suits.is_empty() {
            output::line(format!("    may be: {}", info.suits.join(", ")))?;
        }
    }
    output::line("\nKinds:")?;
    HandKind::all().try_for_each(|kind| output::line(format!("  {kind:14} {}", kind.make().description)))?;
    output::line("\nTry one with `roshambot hand test --hand KIND:PORT`.")
}

fn millis(span: Duration) -> f64 {
    span.as_micros() as f64 / 1000.0
}

/// One step of a test's cycle.
#[derive(Clone, Copy)]
enum Move {
    Pose(Pose),
    Wrist(Wrist),
}

/// As in a throw, the wrist's stroke comes between the ready pose and the shapes.
const CYCLE: [Move; 6] = [
    Move::Pose(Pose::Ready),
    Move::Wrist(Wrist::Up),
    Move::Wrist(Wrist::Down),
    Move::Pose(Pose::Rock),
    Move::Pose(Pose::Scissors),
    Move::Pose(Pose::Paper),
];

fn test(TestArgs { target, cycles, hold_ms, output }: TestArgs) -> anyhow::Result<()> {
    let settings = target.settings.load()?;
    let spec = settings.choose_hand(target.hand.hand);
    let stop = Stop::on_signals()?;
    output::message(format!("Connecting to {spec}..."));
    let calibration = settings.for_opening(&spec)?;
    let mut hand = Hand::open(&spec, calibration.clone())?;
    let wrist_travel = hand.wrist_travel().and(calibration.wrist_travel());
    let Probe { status, wire_time, travel, advice, .. } = Probe::of(&hand);
    let round_trip = status.round_trip.map(millis);
    output.print(
        &json!({
            "event": "connected", "hand": spec.kind.name(), "port": status.port, "device": status.device,
            "wire_ms": millis(wire_time), "travel_ms": millis(travel), "round_trip_ms": round_trip,
            "wrist_travel_ms": wrist_travel.map(millis),
        }),
        format!(
            "{}: {}\nwire {:.2} ms, travel {} ms{}{}",
            status.message,
            status.device.as_deref().unwrap_or_default(),
            millis(wire_time),
            millis(travel),
            wrist_travel.map(|travel| format!(", wrist {} ms", millis(travel))).unwrap_or_default(),
            round_trip.map(|millis| format!(", round trip {millis:.2} ms")).unwrap_or_default(),
        ),
    )?;
    advice.iter().for_each(output::message);

    let mut warning = status.warning;
    for step in (0..cycles).flat_map(|_| CYCLE).take_while(|_| !stop.is_set()) {
        let travel = match step {
            Move::Pose(pose) => {
                hand.send_in_order(pose)?;
                output.print(&json!({"event": "pose", "move": pose}), pose)?;
                travel
            }
            Move::Wrist(to) => {
                let Some(travel) = hand.wrist_travel() else { continue };
                hand.send_wrist_in_order(to)?;
                output.print(&json!({"event": "wrist", "to": to}), format!("wrist {}", to.name()))?;
                travel
            }
        };
        let end = Instant::now() + travel + Duration::from_millis(hold_ms.into());
        while Instant::now() < end && !stop.is_set() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let latest = hand.monitor().status().warning;
        latest.iter().filter(|_| latest != warning).for_each(output::message);
        warning = latest;
    }
    Ok(())
}
