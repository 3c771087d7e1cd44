//! The booth's own routes: its files and the controls.

use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use crossbeam_channel::Sender;

use super::stop_file::StopFile;
use crate::web::{Refusal, files};
use roshambot_booth::Control;

const FILES: &[(&str, &str)] = &[
    ("/", include_str!("assets/scoreboard.html")),
    ("/operator", include_str!("assets/operator.html")),
    ("/page/scoreboard.css", include_str!("assets/scoreboard.css")),
    ("/page/operator.css", include_str!("assets/operator.css")),
    ("/page/scoreboard.js", include_str!("assets/scoreboard.js")),
    ("/page/operator.js", include_str!("assets/operator.js")),
    ("/page/advice.js", include_str!("assets/advice.js")),
    ("/page/chart.js", include_str!("assets/chart.js")),
    ("/page/cue.js", include_str!("assets/cue.js")),
    ("/page/hand.js", include_str!("assets/hand.js")),
    ("/page/seal.js", include_str!("assets/seal.js")),
    ("/page/sight.js", include_str!("assets/sight.js")),
    ("/page/slow-motion.js", include_str!("assets/slow-motion.js")),
    ("/page/today.js", include_str!("assets/today.js")),
];

/// A duel has no `controls`.
pub(super) fn routes(controls: Option<Sender<Control>>, stop_file: Option<StopFile>) -> Router {
    files(FILES).route(
        "/api/control",
        post(move |Json(control)| async move { pass_on(control, controls, stop_file) }),
    )
}

/// A stop is saved here and before the answer, so that it holds whatever becomes of the game's thread.
fn pass_on(
    control: Control,
    controls: Option<Sender<Control>>,
    stop_file: Option<StopFile>,
) -> Result<StatusCode, Refusal> {
    let controls = controls.ok_or((StatusCode::CONFLICT, "a duel has no controls"))?;
    control.choices().check().map_err(|why| (StatusCode::UNPROCESSABLE_ENTITY, why))?;
    let is_taken = controls.try_send(control).is_ok();
    match (control, stop_file) {
        (Control::Stop, Some(file)) => _ = file.set(true),
        (Control::Resume, Some(file)) if is_taken => _ = file.set(false),
        _ => {}
    }
    is_taken
        .then_some(StatusCode::NO_CONTENT)
        .ok_or((StatusCode::SERVICE_UNAVAILABLE, "the game is not answering"))
}

/// Takes `data` as a request's headers, and then as a control.
#[cfg(fuzzing)]
pub(crate) fn fuzz(data: &[u8]) {
    crate::web::fuzz_headers(data);
    let _ = serde_json::from_slice(data).map(|control: Control| control.choices().check());
}
