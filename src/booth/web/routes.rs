//! The HTTP routes.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use crossbeam_channel::Sender;
use tokio::sync::watch;

use super::super::host::Control;
use super::super::score::is_match_length;
use super::board::Published;
use super::guard::{Access, Guard};

/// Visitors are turned away past this many viewers. The operator never is.
const MAX_VIEWERS: usize = 100;
/// The least width and height of a play area, as a share of the picture.
const MIN_AREA: f32 = 0.1;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 13] = [
    ("/", HTML, include_str!("../page/scoreboard.html")),
    ("/operator", HTML, include_str!("../page/operator.html")),
    ("/page/icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
    ("/page/base.css", CSS, include_str!("../page/base.css")),
    ("/page/scoreboard.css", CSS, include_str!("../page/scoreboard.css")),
    ("/page/operator.css", CSS, include_str!("../page/operator.css")),
    ("/page/scoreboard.js", SCRIPT, include_str!("../page/scoreboard.js")),
    ("/page/operator.js", SCRIPT, include_str!("../page/operator.js")),
    ("/page/link.js", SCRIPT, include_str!("../page/link.js")),
    ("/page/picture.js", SCRIPT, include_str!("../page/picture.js")),
    ("/page/film.js", SCRIPT, include_str!("../page/film.js")),
    ("/page/hand.js", SCRIPT, include_str!("../page/hand.js")),
    ("/page/cue.js", SCRIPT, include_str!("../page/cue.js")),
];

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    // This also keeps pictures out of the browser's disk cache.
    ("cache-control", "no-store"),
    // Phones walk away without closing idle connections.
    ("connection", "close"),
];

type Refusal = (StatusCode, &'static str);

pub(super) struct Site {
    pub guard: Guard,
    pub published: watch::Receiver<Published>,
    /// A duel has none.
    pub controls: Option<Sender<Control>>,
    pub viewers: Arc<AtomicUsize>,
}

pub(super) fn router(site: Site) -> Router {
    let site = Arc::new(site);
    let mut router = Router::new()
        .route("/api/live", get(live))
        .route("/api/film", get(|State(site)| document(site, |published| &published.film)))
        .route("/api/health", get(|State(site)| document(site, |published| &published.health)))
        .route("/api/control", post(control));
    for (path, kind, text) in FILES {
        router = router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }));
    }
    router
        .layer(DefaultBodyLimit::max(1024))
        .layer(middleware::from_fn_with_state(Arc::clone(&site), admit))
        .with_state(site)
}

/// Every request passes here, and a route under `/api` is the operator's unless it is named.
async fn admit(State(site): State<Arc<Site>>, mut request: Request, next: Next) -> Response {
    let access = site.guard.access(request.headers());
    let path = request.uri().path();
    let refusal = match access {
        Access::WrongHost => Some((
            StatusCode::FORBIDDEN,
            "Open this page by the computer's IP address, or the name given to --web.",
        )),
        _ if !path.starts_with("/api/") => None,
        Access::OtherSite => Some((StatusCode::FORBIDDEN, "Other sites may not use the booth.")),
        Access::Visitor if path != "/api/live" => {
            Some((StatusCode::UNAUTHORIZED, "This needs the token; open the link that roshambot printed."))
        }
        Access::Visitor | Access::Operator => None,
    };
    request.extensions_mut().insert(access);
    let mut response = match refusal {
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Counts a viewer for as long as its stream lives.
struct Seat(Arc<AtomicUsize>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// An endless stream of lines, each the whole state.
async fn live(
    State(site): State<Arc<Site>>,
    Extension(access): Extension<Access>,
) -> Result<Response, Refusal> {
    let (others, seat) = (site.viewers.fetch_add(1, Ordering::Relaxed), Seat(Arc::clone(&site.viewers)));
    if others >= MAX_VIEWERS && access != Access::Operator {
        return Err((StatusCode::SERVICE_UNAVAILABLE, "Too many people are watching; try again soon."));
    }
    let mut published = site.published.clone();
    published.mark_changed();
    let lines = futures_util::stream::unfold((published, seat), move |(mut published, seat)| async move {
        published.changed().await.ok()?;
        let line = {
            let newest = published.borrow_and_update();
            if access == Access::Operator { newest.full.clone() } else { newest.public.clone() }
        };
        Some((Ok::<_, Infallible>(line), (published, seat)))
    });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
}

async fn document(site: Arc<Site>, pick: fn(&Published) -> &Bytes) -> Response {
    let json = pick(&site.published.borrow()).clone();
    let json = if json.is_empty() { Bytes::from_static(b"null") } else { json };
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

async fn control(State(site): State<Arc<Site>>, Json(control): Json<Control>) -> Result<StatusCode, Refusal> {
    let controls = site.controls.as_ref().ok_or((StatusCode::CONFLICT, "A duel has no controls."))?;
    let control = check(control).map_err(|why| (StatusCode::UNPROCESSABLE_ENTITY, why))?;
    controls
        .try_send(control)
        .map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "The game is not answering."))?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) fn check(control: Control) -> Result<Control, &'static str> {
    let spans = |from: f32, to: f32| from >= 0.0 && to <= 1.0 && to - from >= MIN_AREA;
    match control {
        Control::BestOf(rounds) if !is_match_length(rounds) => {
            Err("A match has an odd number of rounds up to 99.")
        }
        Control::PlayArea([x0, y0, x1, y1]) if !spans(x0, x1) || !spans(y0, y1) => {
            Err("The play area must lie in the picture, and take a tenth of its width and height or more.")
        }
        _ => Ok(control),
    }
}
