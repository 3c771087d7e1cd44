//! The soak's longest part, which `scripts/soak` starts: tracker, forecaster, round, game, the round log and the
//! serial link, with scripted readings in place of the detector, which would take many times as long.

use std::io::{BufWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, FromArgMatches};
use serde_json::Value;

use super::events::Report;
use super::game::{Delivery, Game, Parts};
use crate::booth::{Booth, BoothArgs};
use roshambot_core::detection::{Detection, Reading};
use roshambot_core::frame::Frame;
use roshambot_core::geometry::Rect;
use roshambot_core::geometry::{Point, Square};
use roshambot_core::picture::GreyImage;
use roshambot_core::rules::{Seen, Shape};
use roshambot_core::time::Timestamp;
use roshambot_core::tracker::Tracker;
use roshambot_core::tuning::Tuning;
use roshambot_emulator::soak::{Resources, Run, setting};
use roshambot_emulator::{Move, Rig};
use roshambot_hands::{Calibration, Hand};

const FRAME: Duration = Duration::from_micros(33_333);

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// The frames end, and later start afresh.
    Unplugged,
    /// Some frames never come.
    Stalled,
    /// The readings are nonsense.
    Corrupted,
}

/// What the detector would give for each frame of three strokes and the shape held afterwards.
fn throw(random: &mut fastrand::Rng) -> impl Iterator<Item = Detection> + use<> {
    let shape = Seen::from(Shape::ALL[random.usize(..3)]);
    let beat = random.usize(13..20);
    (0..4 * beat + 10).map(move |frame| {
        let seen = if frame + 4 < 3 * beat { Seen::Rock } else { shape };
        let phase = frame.min(3 * beat) as f32 / beat as f32 * std::f32::consts::TAU;
        let square = Square { centre: Point { x: 300.0, y: 220.0 + 80.0 * phase.cos() }, side: 80.0 };
        let front = f32::from(seen != Seen::Rock);
        let back = f32::from(seen == Seen::Paper);
        let probabilities = Seen::ALL.map(|other| if other == seen { 0.96 } else { 0.01 });
        let reading = Reading { square, probabilities, fingers: [front, front, back, back] };
        let motion = if frame <= 3 * beat { 0.4 } else { 0.0 };
        Detection { reading, score: 0.7, motion, crop: square.scaled(1.5) }
    })
}

fn nonsense(random: &mut fastrand::Rng) -> Reading {
    let centre = Point { x: 640.0 * random.f32(), y: 480.0 * random.f32() };
    let weights = [(); 5].map(|()| random.f32().powi(4) + 1e-6);
    let probabilities = weights.map(|weight| weight / weights.iter().sum::<f32>());
    Reading {
        square: Square { centre, side: 10.0 + 400.0 * random.f32() },
        probabilities,
        fingers: [random.f32(); 4],
    }
}

#[test]
#[ignore = "run by scripts/soak"]
fn scripted() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let run = Run::default();
    let tuning = Tuning::default();
    let [log, events] = ["rounds.jsonl", "events.jsonl"].map(|name| folder.path().join(name));
    let rig = Arc::new(Rig::naming_poses());
    let flags = BoothArgs::augment_args(clap::Command::new("soak"));
    let flags = flags.get_matches_from(["soak".as_ref(), "--log".as_ref(), log.as_os_str()]);
    let calibration = Calibration { calibrated: true, ..Calibration::preset("native".parse()?) };
    let parts = Parts {
        forecasts: false,
        models: crate::models::load(None)?,
        tuning,
        delays: crate::delays::Delays::new(&calibration, Vec::new()),
        hand: Hand::open(&rig.spec().parse()?, calibration)?,
        booth: Booth::start(&BoothArgs::from_arg_matches(&flags)?, None, tuning, &Default::default())?,
        recorder: None,
    };
    // The events go to a file and the board's notes get their room now, as both share the memory being watched.
    let mut out = BufWriter::new(std::fs::File::create(&events)?);
    let wanted = setting("SOAK_SCRIPTED");
    let mut sink = |report: Report| Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    let room = Move { pose: "", between: [Instant::now(); 2] };
    rig.poses().moves.resize(4 * wanted as usize, room);
    rig.poses().moves.clear();
    let mut game = Game::new(parts, Delivery::InOrder, &mut sink);

    let troubler = run.trouble(&rig, 800);
    let mut resources = Resources::of(std::process::id());
    let mut random = fastrand::Rng::with_seed(setting("SOAK_SEED"));
    let mut tracker = Tracker::default();
    tracker.set_area(Rect::of_size(640, 480));
    let picture = GreyImage::new(1, 1);
    let mut index = 0;
    let mut time = Timestamp::ZERO;
    let mut rounds = 0;
    for throws in 0.. {
        assert!(throws < 2 * rounds + 100, "rounds have stopped coming");
        let fault = [Fault::Unplugged, Fault::Stalled, Fault::Corrupted].get(random.usize(..30)).copied();
        fault.iter().for_each(|fault| run.count("camera", fault));
        let first = random.usize(..60);
        let length = random.usize(1..60);
        for (place, mut detection) in throw(&mut random).enumerate() {
            index += 1;
            time = time + FRAME;
            match fault.filter(|_| (first..first + length).contains(&place)) {
                Some(Fault::Unplugged) => {
                    tracker.reset();
                    game.abandon()?;
                    time = time + Duration::from_secs(random.u64(1..60));
                    break;
                }
                Some(Fault::Stalled) => continue,
                Some(Fault::Corrupted) => {
                    detection.reading = nonsense(&mut random);
                    detection.crop = detection.reading.square.scaled(1.5);
                }
                None => {}
            }
            game.take_orders()?;
            game.play_by(
                Frame { picture: picture.view().into(), index, time },
                crate::delays::Receipt::now(),
                |pipeline, decided| {
                    let samples = tracker.update(&[detection], 0.05 * detection.motion, index, time);
                    let step = pipeline.step_samples(&samples, |_, _| {});
                    decided(step.command.as_ref());
                    rounds += u64::from(step.round.is_some());
                    step
                },
            )?;
        }
        if throws % wanted.div_ceil(300) == 0 {
            resources.sample();
        }
        if rounds >= wanted {
            break;
        }
    }
    run.end();
    troubler.join().unwrap();
    game.finish()?;
    out.flush()?;

    let events: Vec<Value> =
        std::fs::read_to_string(events)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    rig.poses().check_order(&events);
    let rounds: Vec<_> = events.into_iter().filter(|event| event["event"] == "round").collect();
    println!(
        "scripted, {:.1} simulated hours: {}",
        time.as_millis() / 3.6e6,
        run.check(&rounds, &log, &rig, resources)
    );
    Ok(())
}
