//! The library's robot, given arrays and times.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use numpy::ndarray::ArrayViewD;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use roshambot::{ColourFrame, Timestamp, Update};

use crate::errors::{exception, unless_busy};
use crate::hand::Hand;
use crate::options::Keywords;
use crate::picture::{self, Converter};
use crate::results::{self, Object};

/// Up to here a float holds every microsecond. Unix time fits in milliseconds, but in no finer unit.
const LATEST_MS: f64 = 9e12;

/// Watches pictures and decides on moves. It owns no camera, clock or thread.
///
/// The keywords are the program's flags, with the same defaults. `model` names a folder of networks, and `seed`
/// fixes the choices of mode "fair". With `wrist_travel_ms`, updates say where a wrist should go; it is sent
/// `camera_delay_ms` (50) earlier.
#[pyclass(module = "roshambot", frozen)]
pub(crate) struct Robot(Mutex<State>);

struct State {
    robot: roshambot::Robot,
    converter: Converter,
    /// How many pictures have come since the start, and when the last one was captured.
    frames: u64,
    time: Timestamp,
    native_step: Duration,
}

#[pymethods]
impl Robot {
    #[new]
    #[pyo3(signature = (
        *, mode = None, certainty = None, play_area = None, strokes = None, lead_in = None, model = None, seed = None,
        wrist_travel_ms = None, camera_delay_ms = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        mode: Option<&str>,
        certainty: Option<f32>,
        play_area: Option<Vec<f32>>,
        strokes: Option<i128>,
        lead_in: Option<bool>,
        model: Option<PathBuf>,
        seed: Option<i128>,
        wrist_travel_ms: Option<f64>,
        camera_delay_ms: Option<f64>,
    ) -> PyResult<Self> {
        let options = Keywords {
            mode,
            certainty,
            play_area,
            strokes,
            lead_in,
            model,
            seed,
            wrist_travel_ms,
            camera_delay_ms,
        }
        .options()?;
        let robot = Python::attach(|py| py.detach(|| roshambot::Robot::new(&options))).map_err(exception)?;
        Ok(Self(Mutex::new(State {
            robot,
            converter: Converter::default(),
            frames: 0,
            time: Timestamp::ZERO,
            native_step: Duration::ZERO,
        })))
    }

    /// Takes the next picture: uint8, height x width (grey) or height x width x 3 (BGR).
    ///
    /// `t_ms` is its capture time, from any origin. `hand` is shown the move the moment that it is decided, before
    /// the work that can wait. If the hand raises an exception, the picture still counts.
    #[pyo3(signature = (picture, t_ms, hand = None))]
    fn step<'py>(
        &self,
        py: Python<'py>,
        picture: &Object<'py>,
        t_ms: f64,
        hand: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let picture = picture::checked(picture)?;
        let pixels = picture.as_array();
        let mut hand = hand.map(Hand::of).transpose()?;
        let state = &mut *unless_busy(&self.0, "Robot")?;
        let time = checked_time(t_ms, state.time)?;
        let frame = state.frames;
        let update = py.detach(|| state.step(pixels, time, hand.as_mut()))?;
        results::update(py, time, frame, update)
    }

    /// Judges the round that is still open, if there is one, and starts afresh.
    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let round = unless_busy(&self.0, "Robot")?.rewound().finish();
        round.map(|round| results::round(py, round)).transpose()
    }

    /// Abandons the round in progress, as after a gap in the stream. Times and frame numbers start afresh.
    fn reset(&self) -> PyResult<()> {
        unless_busy(&self.0, "Robot")?.rewound().reset();
        Ok(())
    }

    /// How long the last step spent in the Rust library. The rest of the call is the binding's cost.
    #[getter]
    fn _native_step_us(&self) -> PyResult<f64> {
        Ok(unless_busy(&self.0, "Robot")?.native_step.as_secs_f64() * 1e6)
    }
}

impl State {
    fn step(
        &mut self,
        pixels: ArrayViewD<'_, u8>,
        time: Timestamp,
        hand: Option<&mut Hand>,
    ) -> PyResult<Update> {
        let frame = ColourFrame { picture: self.converter.view(pixels.view())?, index: self.frames, time };
        let start = Instant::now();
        let (update, shown) = match hand {
            Some(hand) => hand.lend(|hand| self.robot.play(frame, hand))?,
            None => (self.robot.watch(frame), Ok(())),
        };
        self.native_step = start.elapsed();
        self.frames += 1;
        self.time = time;
        shown?;
        Ok(update)
    }

    fn rewound(&mut self) -> &mut roshambot::Robot {
        self.frames = 0;
        self.time = Timestamp::ZERO;
        &mut self.robot
    }
}

fn checked_time(t_ms: f64, last: Timestamp) -> PyResult<Timestamp> {
    if !(0.0..=LATEST_MS).contains(&t_ms) {
        return Err(PyValueError::new_err(format!(
            "t_ms is {t_ms:?}, but must be the picture's capture time in milliseconds, from 0 to {LATEST_MS:e}"
        )));
    }
    let time = Timestamp::from_millis(t_ms);
    if time < last {
        return Err(PyValueError::new_err(format!(
            "t_ms is {t_ms:?}, before the last picture's {:?}; use a monotonic clock, or call reset() to start again",
            last.as_millis()
        )));
    }
    Ok(time)
}
