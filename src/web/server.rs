//! The server's thread. Each update is encoded once, and a viewer is only ever owed the newest. So a viewer
//! costs a socket write, and a stalled one costs nothing.

use std::io::{self, IsTerminal};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::access::AccessPolicy;
use super::flags::{Address, PLACEHOLDER, WebArgs};
use super::routes::{Published, Site, router};
use crate::console::say;

/// The thread polls, so that the deciding thread never pays for waking it. This is the most that polling
/// adds to the on-screen hand's delay.
const TICK: Duration = Duration::from_millis(8);
const TICK_UNWATCHED: Duration = Duration::from_millis(50);
/// Time for open pages to fetch the last slow motion before the server goes.
const LINGER: Duration = Duration::from_millis(700);
/// A few updates. More would only let a slow viewer fall further behind.
const SEND_BUFFER_BYTES: u32 = 64 * 1024;

/// Brings what is published up to date, given the number of viewers, and says whether they should hear of it.
/// A page takes four seconds of silence for a dead link.
pub(crate) trait Update: FnMut(&mut Published, usize) -> bool + Send + 'static {}
impl<F: FnMut(&mut Published, usize) -> bool + Send + 'static> Update for F {}

/// A port that is open, and not yet served.
pub(crate) struct Listener {
    socket: TcpListener,
    runtime: Runtime,
    policy: AccessPolicy,
    bound: SocketAddr,
    has_own_token: bool,
}

impl Listener {
    /// `None` without `--web`.
    pub fn bind(args: &WebArgs) -> anyhow::Result<Option<Self>> {
        let Some(address @ Address { host, port }) = &args.web else { return Ok(None) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        let socket = runtime.block_on(async { listen(address) }).with_context(|| {
            format!("cannot serve the page on {host}, port {port}; give --web a free port on this computer")
        })?;
        let bound = socket.local_addr()?;
        let policy = AccessPolicy::new(bound.ip(), host, args.token.clone())?;
        Ok(Some(Self { socket, runtime, policy, bound, has_own_token: args.token.is_some() }))
    }

    /// Prints a link for each page, given as its name and its path.
    pub fn announce(&self, pages: &[(&str, &str)]) {
        let everywhere = self.bound.ip().is_unspecified();
        let ip = if everywhere { IpAddr::from([127, 0, 0, 1]) } else { self.bound.ip() };
        let token = self.policy.token().map(|token| if self.has_own_token { PLACEHOLDER } else { token });
        let key = token.map(|token| format!("#token={token}")).unwrap_or_default();
        for (name, path) in pages {
            say(format_args!("{name} at http://{}{path}{key}", SocketAddr::new(ip, self.bound.port())));
        }
        if everywhere {
            say("on another device, put this computer's IP address in place of 127.0.0.1");
        }
    }

    /// Serves `routes` beside the common ones. Those under `/api/` need the token. `update` runs on the
    /// server's thread every few milliseconds, and once more when the server is dropped.
    pub fn serve(self, routes: Router, mut update: impl Update) -> io::Result<Server> {
        let Self { socket, runtime, policy, .. } = self;
        let viewers = Arc::<AtomicUsize>::default();
        let closing = Arc::<AtomicBool>::default();
        let counted = Arc::clone(&viewers);
        let closed = Arc::clone(&closing);
        let (publisher, published) = watch::channel(Published::default());
        let router = router(Site { policy, published, viewers: Arc::clone(&viewers) }, routes);
        let work = async move {
            let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::spawn(axum::serve(socket, router).into_future());
            let viewers = loop {
                let is_last = closed.load(Ordering::Acquire);
                let viewers = counted.load(Ordering::Relaxed);
                publisher.send_if_modified(|published| update(published, viewers));
                if is_last {
                    break viewers;
                }
                tokio::time::sleep(if viewers == 0 { TICK_UNWATCHED } else { TICK }).await;
            };
            // This ends each stream properly. A browser discards the unread lines of one that breaks off.
            drop(publisher);
            tokio::time::sleep(if viewers == 0 { Duration::ZERO } else { LINGER }).await;
        };
        let thread = thread::Builder::new().name("page".into()).spawn(move || {
            yield_to_the_game();
            runtime.block_on(work);
        })?;
        Ok(Server {
            #[cfg(test)]
            address: self.bound,
            viewers,
            closing,
            thread: Some(thread),
        })
    }
}

/// Dropping it sends the last update, and closes the port.
pub(crate) struct Server {
    #[cfg(test)]
    pub address: SocketAddr,
    viewers: Arc<AtomicUsize>,
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn has_viewers(&self) -> bool {
        self.viewers.load(Ordering::Relaxed) > 0
    }

    /// Waits until the page is open, if someone is at a terminal to read why, or if `always`.
    pub fn wait_for_viewer(&self, always: bool, give_up: impl Fn() -> bool) {
        if always || io::stderr().is_terminal() {
            say("this starts when the page is opened");
            while !self.has_viewers() && !give_up() {
                thread::sleep(TICK_UNWATCHED);
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Release);
        let _ = self.thread.take().map(JoinHandle::join);
    }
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

/// Lowers this thread's priority, and takes it out of any real-time class that it inherited.
#[allow(unsafe_code)]
fn yield_to_the_game() {
    #[cfg(target_os = "linux")]
    // SAFETY: `sched_param` is plain data that is valid when zeroed, and on Linux both calls affect the
    // calling thread alone. If they fail, the thread keeps its priority.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        libc::nice(5);
    }
}
