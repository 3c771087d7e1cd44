//! A hand behind a UDP port: one datagram for each write.
//!
//! Nothing is read. The system drops what comes back once the socket's buffer is full, which holds nobody up.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::connection::{Connection, Outlet, Port};

/// After a refusal, how long the next datagram must go unrefused to count as taken.
const PROBATION: Duration = Duration::from_millis(50);
/// Another host refuses about once a second and drops the rest in silence (icmp(7)), so a sooner try proves nothing.
const REMOTE_SPACING: Duration = Duration::from_millis(1100);

pub struct UdpPort {
    /// `HOST:PORT`.
    address: String,
    peer: Option<SocketAddr>,
    /// Whether the peer has refused since the name was last looked up.
    is_in_doubt: Arc<AtomicBool>,
}

impl UdpPort {
    pub fn new(address: &str) -> Self {
        Self { address: address.into(), peer: None, is_in_doubt: Arc::default() }
    }
}

impl Port for UdpPort {
    fn open(&mut self) -> Result<Connection, String> {
        let name = format!("udp://{}", self.address);
        let socket = connect(&self.address)
            .map_err(|error| format!("cannot reach {name} ({error}); check the address and the network"))?;
        self.peer = socket.peer_addr().ok();
        let is_local = self.peer.is_some_and(|peer| peer.ip().is_loopback());
        let spacing = if is_local { Duration::ZERO } else { REMOTE_SPACING };
        let outlet = Box::new(UdpOutlet::new(socket, spacing, Arc::clone(&self.is_in_doubt)));
        Ok(Connection {
            name: Some(name),
            outlet,
            arrivals: Box::new(std::iter::empty()),
            has_modem_lines: false,
        })
    }

    fn has_moved(&self) -> bool {
        self.is_in_doubt.swap(false, Ordering::Relaxed)
            && look_up(&self.address).is_ok_and(|peer| Some(peer) != self.peer)
    }
}

fn look_up(address: &str) -> io::Result<SocketAddr> {
    // Where a name has both kinds of address, a small script or board listens on IPv4.
    Ok(address.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound)?)
}

fn connect(address: &str) -> io::Result<UdpSocket> {
    let peer = look_up(address)?;
    let any: IpAddr =
        if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(peer)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// A refused datagram counts as stuck in the queue, so that the link reports it and sends the newest pose again.
struct UdpOutlet {
    socket: UdpSocket,
    refused: Cell<bool>,
    /// Whether the next datagram follows a refusal, and when the last such one left.
    is_retry: bool,
    retried: Option<Instant>,
    /// The least time from a refused datagram to the next, and when the last one left.
    spacing: Duration,
    sent: Instant,
    is_in_doubt: Arc<AtomicBool>,
}

impl UdpOutlet {
    fn new(socket: UdpSocket, spacing: Duration, is_in_doubt: Arc<AtomicBool>) -> Self {
        Self {
            socket,
            refused: Cell::new(false),
            is_retry: false,
            retried: None,
            spacing,
            sent: Instant::now(),
            is_in_doubt,
        }
    }
}

impl Outlet for UdpOutlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.refused.get() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.sent = Instant::now();
        if std::mem::take(&mut self.is_retry) {
            self.retried = Some(self.sent);
        }
        self.socket.send(bytes).map_err(|error| match error.kind() {
            // That was the fate of an earlier datagram, and this one has not left.
            ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset => {
                self.refused.set(true);
                ErrorKind::WouldBlock.into()
            }
            _ => error,
        })
    }

    fn is_backed_up(&self) -> bool {
        self.refused.set(self.refused.get() || matches!(self.socket.take_error(), Ok(Some(_))));
        self.refused.get() || self.retried.is_some_and(|retried| retried.elapsed() < PROBATION)
    }

    fn discard(&mut self) {
        if self.sent.elapsed() >= self.spacing {
            self.is_retry = self.refused.take();
            self.is_in_doubt.fetch_or(self.is_retry, Ordering::Relaxed);
        }
    }
}

#[test]
fn a_refused_datagram_stays_stuck_until_another_refusal_could_be_heard() {
    // A socket that listens only to itself holds the port, and refuses everyone else.
    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    deaf.connect(deaf.local_addr().unwrap()).unwrap();
    let socket = connect(&deaf.local_addr().unwrap().to_string()).unwrap();
    let mut outlet = UdpOutlet::new(socket, Duration::MAX, Arc::default());
    outlet.write(b"R").unwrap();
    while !outlet.is_backed_up() {}
    outlet.discard();
    assert!(outlet.is_backed_up() && outlet.write(b"P").is_err());
    outlet.spacing = Duration::ZERO;
    outlet.discard();
    assert!(outlet.write(b"P").is_ok() && outlet.is_in_doubt.load(Ordering::Relaxed));
}
