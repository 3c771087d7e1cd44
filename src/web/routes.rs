//! The routes that every page has, and the access policy in front of all routes.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::sync::watch;

use super::access::{Access, AccessPolicy};

/// Visitors are turned away past this many viewers. The operator never is.
const MAX_VIEWERS: usize = 100;

const SHARED_FILES: &[(&str, &str)] = &[
    ("/page/icon.svg", include_str!("assets/icon.svg")),
    ("/page/base.css", include_str!("assets/base.css")),
    ("/page/dom.js", include_str!("assets/dom.js")),
    ("/page/film.js", include_str!("assets/film.js")),
    ("/page/link.js", include_str!("assets/link.js")),
    ("/page/picture.js", include_str!("assets/picture.js")),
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

pub(crate) type Refusal = (StatusCode, &'static str);

/// The newest of everything that is served, each made by [`json_line`].
#[derive(Default)]
pub(crate) struct Published {
    /// `/api/live` without the token: no pictures, and nothing about the rig.
    pub public: Bytes,
    /// `/api/live` with the token.
    pub full: Bytes,
    /// `/api/film`.
    pub slow_motion: Bytes,
    /// `/api/health`.
    pub health: Bytes,
}

pub(crate) fn json_line(value: &serde_json::Value) -> Bytes {
    format!("{value}\n").into()
}

/// Routes for built-in files, each a path and its text. A path with no ending is HTML.
pub(crate) fn files(files: &[(&str, &'static str)]) -> Router {
    files.iter().fold(Router::new(), |router, &(path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("svg") => "image/svg+xml",
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            _ => "text/html; charset=utf-8",
        };
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
    })
}

pub(super) struct Site {
    pub policy: AccessPolicy,
    pub published: watch::Receiver<Published>,
    pub viewers: Arc<AtomicUsize>,
}

pub(super) fn router(site: Site, own_routes: Router) -> Router {
    let site = Arc::new(site);
    Router::new()
        .route("/api/live", get(live))
        .route("/api/film", get(|State(site)| document(site, |published| &published.slow_motion)))
        .route("/api/health", get(|State(site)| document(site, |published| &published.health)))
        .with_state(Arc::clone(&site))
        .merge(files(SHARED_FILES))
        .merge(own_routes)
        .layer(DefaultBodyLimit::max(1024))
        .layer(middleware::from_fn_with_state(site, admit))
}

/// Every request passes here, and a route under `/api` is the operator's unless it is named.
async fn admit(State(site): State<Arc<Site>>, mut request: Request, next: Next) -> Response {
    let access = site.policy.access(request.headers());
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

/// A stream of lines, each the whole state, until the server ends.
async fn live(
    State(site): State<Arc<Site>>,
    Extension(access): Extension<Access>,
) -> Result<Response, Refusal> {
    let others = site.viewers.fetch_add(1, Ordering::Relaxed);
    let seat = Seat(Arc::clone(&site.viewers));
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
