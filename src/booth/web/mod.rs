//! The page's thread: it turns the hot thread's notes into JSON, and serves that to browsers.
//!
//! Each update is encoded once, and a viewer is only ever owed the newest. So a viewer costs a socket
//! write, and a stalled one costs nothing.

mod board;
mod chart;
mod film;
pub(super) mod guard;
mod routes;

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::serve::ListenerExt;
use board::{Board, Published};
use guard::Guard;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;

use super::feed::{Feed, Note, Tap};
use super::health::Monitor;
use super::options::{Address, WebArgs};
use crate::console::say;

/// The thread polls, so that the hot thread never pays for waking it. This is the most that polling
/// adds to the on-screen hand's delay.
const TICK: Duration = Duration::from_millis(8);
const TICK_UNWATCHED: Duration = Duration::from_millis(50);
/// Time for open pages to fetch the last slow motion before the server goes.
const LINGER: Duration = Duration::from_millis(700);
/// A few updates. More would only let a slow viewer fall further behind.
const SEND_BUFFER_BYTES: u32 = 64 * 1024;

/// Starts the server, if `args` ask for one. `duel` has the captions of a duel's sides.
pub(super) fn serve(
    args: &WebArgs,
    duel: Option<[String; 2]>,
    monitor: Monitor,
) -> anyhow::Result<Option<Feed>> {
    let Some(address) = &args.web else { return Ok(None) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
    let listener = runtime.block_on(async { listen(address) }).with_context(|| {
        let Address { host, port } = address;
        format!("cannot serve the page on {host}, port {port}; give --web a free port on this computer")
    })?;
    let bound = listener.local_addr()?;
    let guard = Guard::new(bound.ip(), &address.host, args.token.clone())?;
    announce(bound, guard.token(), args.token.is_some(), duel.is_some());
    let feed = Feed::start(|tap| {
        std::thread::Builder::new().name("page".into()).spawn(move || {
            yield_to_the_game();
            runtime.block_on(run(listener, guard, tap, Board::new(duel, monitor)));
        })
    })?;
    Ok(Some(feed))
}

fn listen(address: &Address) -> io::Result<TcpListener> {
    let found = (address.host.as_str(), address.port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    let address = found.ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restart must not wait for old connections to time out. On Windows this would share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_keepalive(true)?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(128)
}

fn announce(bound: SocketAddr, token: Option<&str>, own_token: bool, duel: bool) {
    let everywhere = bound.ip().is_unspecified();
    let here = if everywhere { SocketAddr::new(IpAddr::from([127, 0, 0, 1]), bound.port()) } else { bound };
    // A token that the user chose stays out of the system's logs.
    let key = token
        .map_or_else(String::new, |token| format!("#token={}", if own_token { "YOUR-TOKEN" } else { token }));
    say(format_args!("scoreboard at http://{here}/{key}"));
    if !duel {
        say(format_args!("operator's view at http://{here}/operator{key}"));
    }
    if everywhere {
        say("on another device, put this computer's IP address in place of 127.0.0.1");
    }
}

/// Lowers this thread's priority, and takes it out of any real-time class that it inherited.
fn yield_to_the_game() {
    #[cfg(target_os = "linux")]
    // SAFETY: `sched_param` is plain data that is valid when zeroed, and on Linux both calls affect the
    // calling thread alone. If they fail, the thread keeps its priority.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        libc::nice(5);
    }
}

async fn run(listener: TcpListener, guard: Guard, tap: Tap, mut board: Board) {
    let (publisher, published) = watch::channel(Published::default());
    let controls = (!board.is_duel()).then(|| tap.controls.clone());
    let router =
        routes::router(routes::Site { guard, published, controls, viewers: Arc::clone(&tap.viewers) });
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    let mut closing = false;
    while !closing {
        for note in tap.notes.try_iter().take(tap.notes.len()) {
            match note {
                Note::Glimpse(glimpse) => {
                    board.see(glimpse.clone());
                    let _ = tap.spares.try_send(glimpse.picture);
                }
                Note::Standing(standing) => board.stand(standing),
                Note::Close => closing = true,
            }
        }
        tap.latencies.try_iter().for_each(|latency| board.time(latency));
        let viewers = tap.viewers.load(Ordering::Relaxed);
        publisher.send_if_modified(|published| board.update(published, Instant::now(), viewers));
        let pause = match (viewers, closing) {
            (0, true) => Duration::ZERO,
            (0, false) => TICK_UNWATCHED,
            (_, true) => LINGER,
            (_, false) => TICK,
        };
        tokio::time::sleep(pause).await;
    }
}
