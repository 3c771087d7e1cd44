//! What crosses between the module and its worker.

use std::cell::RefCell;
use std::time::Duration;

use crate::{Host, Session};
use roshambot_core::rules::Pose;

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn now_ms() -> f64;
    safe fn send_pose(name: *const u8, length: usize);
    safe fn reply(json: *const u8, length: usize);
}

struct Worker;

impl Host for Worker {
    fn now(&self) -> Duration {
        Duration::try_from_secs_f64(now_ms() / 1000.0).unwrap_or_default()
    }

    fn send(&mut self, pose: Pose) {
        send_pose(pose.name().as_ptr(), pose.name().len());
    }
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
}

/// Where the next frame's pixels go, or the last rendered frame's lie.
#[unsafe(no_mangle)]
extern "C" fn pixels(length: usize) -> *mut u8 {
    SESSION.with_borrow_mut(|session| session.pixels(length).as_mut_ptr())
}

/// Where the next request goes.
#[unsafe(no_mangle)]
extern "C" fn request(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Carries the request out, and calls `reply` once.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    let json = SESSION
        .with_borrow_mut(|session| REQUEST.with_borrow(|request| session.answer(request, &mut Worker)));
    reply(json.as_ptr(), json.len());
}
