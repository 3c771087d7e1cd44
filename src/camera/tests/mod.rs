//! Tests on scripted cameras and, in `kernel`, a real driver.

mod choice;
mod colours;
#[cfg(target_os = "linux")]
mod kernel;
mod live;
mod pixels;
mod timing;

use std::time::{Duration, Instant};

use super::{Arrival, CameraStatus, Capture, Condition, LiveFrame};

/// Long enough for a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Reads from `capture` until `pick` finds what it wants.
fn wait_for<T>(capture: &mut Capture, mut pick: impl FnMut(Arrival<'_>) -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    let mut said = Vec::new();
    loop {
        let arrival = capture.next(Duration::from_millis(10)).unwrap();
        if let Arrival::Status(status) = &arrival {
            said.push(status.message.clone());
        }
        if let Some(found) = pick(arrival) {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up after {said:?}");
    }
}

fn next_frame<T>(capture: &mut Capture, look: impl Fn(LiveFrame<'_>) -> T) -> T {
    wait_for(capture, |arrival| if let Arrival::Frame(live) = arrival { Some(look(live)) } else { None })
}

fn next_status(capture: &mut Capture, condition: Condition) -> CameraStatus {
    wait_for(capture, |arrival| match arrival {
        Arrival::Status(status) if status.condition == condition => Some(status),
        _ => None,
    })
}
