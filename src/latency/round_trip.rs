//! The loop mode: switch something on the hand, and time how long the camera takes to show it.

use std::fmt;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::figures::Spread;
use super::machine::Machine;
use super::rigs::Rig;
use super::summary::Scope;
use crate::delays::{CameraMode, HandSetup, Loop, Signal, millis, tenths};
use crate::statistics::median;
use roshambot_core::picture::GreyView;

/// Cells along a picture's longer side. An LED still fills a good part of one.
const CELLS: usize = 160;
/// Frames averaged for the look of one state.
const AVERAGED: usize = 4;
/// Grey levels by which a cell must change to count; sensor noise averages out to less.
const LEAST_CHANGE: f32 = 12.0;
/// The longest delay of camera and line that can be measured.
pub(crate) const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// For the fingers to finish the last of their way before the next trial.
const REST: Duration = Duration::from_millis(150);

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename = "loop")]
pub(crate) struct RoundTrips {
    signal: Signal,
    trials: u32,
    /// Trials in which the change was not seen.
    missed: usize,
    /// From the command to the first frame that shows a change.
    round_trip_ms: Spread,
    /// From the command to the first frame that shows it nearly complete.
    complete_ms: Spread,
    /// The time between frames, which is the resolution of one trial.
    frame_ms: f64,
    #[serde(flatten)]
    scope: Scope,
    machine: Machine,
    /// Each trial's two times, unless it was missed.
    #[serde(skip)]
    times: Vec<Option<[Duration; 2]>>,
}

impl RoundTrips {
    /// What is worth storing. `None` if most trials were missed, as the rest may then have timed something else,
    /// or if one direction was never seen.
    ///
    /// A picture may change mostly at one end of a stroke, such as where the fingers leave the palm. That end comes
    /// first in one direction and last in the other, so the two together span the stroke.
    pub fn to_loop(&self, camera: CameraMode<'static>, hand: HandSetup) -> Option<Loop> {
        let each_way = |part: usize| {
            let of_way =
                |way| self.times.iter().skip(way).step_by(2).flatten().map(|times| millis(times[part]));
            median(of_way(0)).zip(median(of_way(1)))
        };
        let begun_ms = each_way(0).map(|(off, on)| tenths(off.min(on)))?;
        let complete_ms = each_way(1).map(|(off, on)| tenths(off.max(on)))?;
        let Self { signal, frame_ms, .. } = *self;
        (2 * self.missed <= self.times.len()).then_some(Loop {
            camera,
            hand,
            signal,
            begun_ms,
            complete_ms,
            frame_ms,
        })
    }

    /// A row a trial; the times of one that was missed are empty.
    pub fn write_csv(&self, out: impl Write) -> anyhow::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(["trial", "round_trip_ms", "complete_ms"])?;
        for (trial, times) in self.times.iter().enumerate() {
            let cells = times.map(|times| times.map(|time| format!("{:.1}", time.as_secs_f64() * 1000.0)));
            table.write_record([trial.to_string()].into_iter().chain(cells.unwrap_or_default()))?;
        }
        Ok(table.flush()?)
    }
}

/// `travel` is how long the signal itself may take to change.
pub(crate) fn measure_round_trips(
    rig: &mut dyn Rig,
    trials: u32,
    travel: Duration,
) -> anyhow::Result<RoundTrips> {
    let mut observer = Observer { rig, cells: Vec::new(), patience: LONGEST_DELAY + travel + REST };
    observer.look()?;
    let (first_off, frame) = observer.learn(false)?;
    let looks = [first_off, observer.learn(true)?.0, observer.learn(false)?.0, observer.learn(true)?.0];
    let change = Change::between(&looks);
    ensure!(
        !change.0.is_empty(),
        "the camera saw nothing change; point it at the {}, keep everything else still, and check the hand \
         with `roshambot hand test`",
        if observer.rig.signal() == Signal::Led { "board's LED" } else { "robot's fingers" }
    );
    let mut times = Vec::new();
    for trial in 0..trials {
        // Trials start at evenly spread moments within a frame, or all would wait alike for the next.
        let phase = frame.mul_f64((f64::from(trial) * 0.618).fract());
        times.push(observer.time(&change, phase, trial % 2 == 1)?);
    }
    let spread = |part: usize| {
        Spread::of(times.iter().flatten().map(|times| times[part].as_secs_f64() * 1000.0))
            .context("no change was seen in any trial; keep the camera, the hand and the light still")
    };
    Ok(RoundTrips {
        signal: observer.rig.signal(),
        trials,
        missed: times.iter().filter(|times| times.is_none()).count(),
        round_trip_ms: spread(0)?,
        complete_ms: spread(1)?,
        frame_ms: (frame.as_secs_f64() * 10_000.0).round() / 10.0,
        scope: observer.rig.scope(),
        machine: Machine::here(),
        times,
    })
}

struct Observer<'a> {
    rig: &'a mut dyn Rig,
    /// The newest frame.
    cells: Vec<f32>,
    patience: Duration,
}

impl Observer<'_> {
    fn look(&mut self) -> anyhow::Result<Duration> {
        let before = self.cells.len();
        let time = self.rig.look(&mut |picture| shrink(picture, &mut self.cells))?;
        ensure!(before == 0 || before == self.cells.len(), "the picture changed size");
        Ok(time)
    }

    /// The settled look of one state, and the time between frames.
    fn learn(&mut self, on: bool) -> anyhow::Result<(Vec<f32>, Duration)> {
        let switched = self.rig.switch(Duration::ZERO, on)?;
        let mut frames = 1;
        while self.look()? < switched + self.patience {
            frames += 1;
        }
        let mut mean = vec![0.0; self.cells.len()];
        for _ in 0..AVERAGED {
            self.look()?;
            mean.iter_mut().zip(&self.cells).for_each(|(mean, cell)| *mean += cell / AVERAGED as f32);
        }
        Ok((mean, self.patience / frames))
    }

    /// How long after the switch the change began and was complete. `None` if it was not seen cleanly.
    fn time(&mut self, change: &Change, after: Duration, on: bool) -> anyhow::Result<Option<[Duration; 2]>> {
        let progress = |cells: &[f32]| if on { change.progress(cells) } else { 1.0 - change.progress(cells) };
        let was_still = progress(&self.cells) < Loop::BEGUN;
        let switched = self.rig.switch(after, on)?;
        let mut begun = None;
        let mut complete = None;
        loop {
            let waited = self.look()?.saturating_sub(switched);
            let progress = progress(&self.cells);
            begun = begun.or((progress >= Loop::BEGUN).then_some(waited));
            complete = complete.or((progress >= Loop::COMPLETE).then_some(waited));
            if waited > complete.map_or(self.patience, |complete| complete + REST) {
                return Ok(begun.zip(complete).filter(|_| was_still).map(Into::into));
            }
        }
    }
}

/// The mean grey of each cell.
fn shrink(picture: GreyView<'_>, cells: &mut Vec<f32>) {
    let side = picture.width().max(picture.height()).div_ceil(CELLS);
    let columns = picture.width().div_ceil(side);
    cells.clear();
    cells.resize(columns * picture.height().div_ceil(side), 0.0);
    for y in 0..picture.height() {
        for (cell, run) in
            cells[y / side * columns..].iter_mut().zip(picture.row(y).chunks(side * picture.step()))
        {
            let sum: u32 = run.iter().step_by(picture.step()).map(|&grey| u32::from(grey)).sum();
            *cell += sum as f32 / (side * side) as f32;
        }
    }
}

/// The cells that follow the signal: each one's place, its grey while off, and its rise when on.
struct Change(Vec<(usize, f32, f32)>);

impl Change {
    /// From the looks of off, on, off and on. Whatever does not repeat is someone walking past.
    fn between(looks: &[Vec<f32>; 4]) -> Self {
        let follower = |place: usize| {
            let [off, on, off_again, on_again] = looks.each_ref().map(|look| look[place]);
            let rise = (on + on_again - off - off_again) / 2.0;
            let drift = (off - off_again).abs().max((on - on_again).abs());
            (rise.abs() > LEAST_CHANGE.max(4.0 * drift)).then_some((place, (off + off_again) / 2.0, rise))
        };
        Self((0..looks[0].len()).filter_map(follower).collect())
    }

    /// About 0 for a picture of the signal off, and 1 for one of it on.
    fn progress(&self, cells: &[f32]) -> f32 {
        let along: f32 = self.0.iter().map(|&(place, off, rise)| (cells[place] - off) * rise).sum();
        along / self.0.iter().map(|(_, _, rise)| rise * rise).sum::<f32>()
    }
}

impl fmt::Display for RoundTrips {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trials, missed, frame_ms, scope, machine, .. } = self;
        writeln!(formatter, "Machine: {machine}")?;
        writeln!(formatter, "Trials:  {trials}, of which {missed} missed; a frame every {frame_ms} ms\n")?;
        writeln!(formatter, "{:26}{:>8}{:>8}{:>8}{:>8}", "milliseconds", "min", "p50", "p99", "max")?;
        for (name, spread) in [("first change", self.round_trip_ms), ("completion", self.complete_ms)] {
            let Spread { min, p50, p99, max, .. } = spread;
            writeln!(formatter, "command to {name:15}{min:8.1}{p50:8.1}{p99:8.1}{max:8.1}")?;
        }
        scope.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::delays::{Camera, Delays, Passage};
    use crate::latency::rigs::SimulatedRig;
    use roshambot_core::rules::Pose;
    use roshambot_render::Optics;

    fn measure(signal: Signal, fps: f64, delay_ms: u64, travel: Duration) -> anyhow::Result<RoundTrips> {
        let mut rig =
            SimulatedRig::new(signal, Optics::new(128, 96, fps), Duration::from_millis(delay_ms), travel);
        measure_round_trips(&mut rig, 8, travel)
    }

    #[test]
    fn every_trial_recovers_a_known_delay_to_within_one_frame() {
        for (fps, delay_ms) in [(30.0, 0), (30.0, 85), (30.0, 900), (120.0, 43), (500.0, 7)] {
            let trips = measure(Signal::Led, fps, delay_ms, Duration::ZERO).unwrap();
            let Spread { min, max, .. } = trips.round_trip_ms;
            let delay = delay_ms as f64;
            assert!(trips.missed == 0 && min >= delay && max <= delay + 1000.0 / fps + 0.1, "{trips:?}");
        }
    }

    #[test]
    fn fingers_begin_after_the_delay_and_complete_within_their_travel() {
        let trips = measure(Signal::Fingers, 60.0, 50, Duration::from_millis(200)).unwrap();
        let begun = trips.round_trip_ms;
        let complete = trips.complete_ms;
        assert!(trips.missed == 0 && begun.min >= 50.0, "{trips:?}");
        assert!(
            trips
                .times
                .iter()
                .flatten()
                .all(|[begun, complete]| *begun + Duration::from_millis(50) < *complete),
            "{trips:?}"
        );
        assert!(complete.min > 150.0 && complete.max <= 250.0 + trips.frame_ms, "{trips:?}");
    }

    #[test]
    fn the_model_recovers_the_delay_and_the_travel_of_a_rig() {
        let travel = Duration::from_millis(200);
        let spec = roshambot_hands::HandSpec::default();
        let hand = roshambot_hands::Calibration::preset(spec.kind);
        for fps in [30.0, 120.0] {
            let camera = Camera::at(Some(fps), None);
            let trips = measure(Signal::Fingers, fps, 80, travel).unwrap();
            let measured = trips.to_loop(camera.mode.clone(), HandSetup::of(&spec, &hand));
            let mut delays = Delays::new(&hand, Vec::from_iter(measured));
            delays.use_camera(&camera);
            let timing = delays.send(Pose::Rock, Passage::default()).timing(0.0);
            let errors = [timing.camera.ms - 80.0, timing.camera.ms + timing.hand.ms - 280.0];
            assert!(errors.iter().all(|error| error.abs() < 20.0), "{timing} {trips:?}");
        }
    }

    #[test]
    fn a_signal_that_never_shows_is_an_error() {
        let error = measure(Signal::Led, 30.0, 60_000, Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("point it at the board's LED"), "{error}");
    }
}
