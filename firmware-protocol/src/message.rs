//! What host and board say to each other.

/// Pulse widths and limits are listed in the order thumb, index, middle, ring, little.
pub const FINGERS: usize = 5;

/// The width of a servo pulse in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PulseMicros(pub u16);

impl PulseMicros {
    /// The shortest pulse that the board ever makes.
    pub const MIN: Self = Self(500);
    /// The longest pulse that the board ever makes.
    pub const MAX: Self = Self(2500);
}

/// Microseconds since the board started. It wraps after about 71 minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardMicros(pub u32);

impl BoardMicros {
    /// Microseconds from `earlier` to this time, across a wrap too.
    pub const fn since(self, earlier: Self) -> u32 {
        self.0.wrapping_sub(earlier.0)
    }
}

/// The pulses that one servo may be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Travel {
    /// The shortest pulse, at least [`PulseMicros::MIN`].
    pub min: PulseMicros,
    /// The longest pulse, from `min` to [`PulseMicros::MAX`].
    pub max: PulseMicros,
}

impl Travel {
    /// Hobby servos reach this range without meeting their own end stops.
    pub const DEFAULT: Self = Self { min: PulseMicros(1000), max: PulseMicros(2000) };

    /// Whether a board accepts it.
    pub fn is_valid(&self) -> bool {
        PulseMicros::MIN <= self.min && self.min <= self.max && self.max <= PulseMicros::MAX
    }

    pub(crate) fn clamp(&self, pulse: PulseMicros) -> PulseMicros {
        pulse.max(self.min).min(self.max)
    }
}

/// How the board drives the hand. It lasts until the next [`Command::Hello`] or restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Poses are clamped to these.
    pub limits: [Travel; FINGERS],
    /// The wait between one finger's start and the next, up to 127, which spares a weak supply.
    pub stagger_ms: u8,
    /// The hand relaxes this long after the last pose or move of the wrist; 0 means never. Up to 16,383.
    pub idle_ms: u16,
    /// The hand relaxes this long after the last command of any kind. From 1 to 16,383.
    pub watchdog_ms: u16,
    /// Whether a new pose may cut the 20 ms servo period short.
    pub early_pulses: bool,
}

impl Config {
    /// What a board uses until it is configured.
    pub const DEFAULT: Self = Self {
        limits: [Travel::DEFAULT; FINGERS],
        stagger_ms: 0,
        // Longer than a wind-up and the look at the result.
        idle_ms: 10_000,
        // Several lost heartbeats, or a busy host, do not drop the hand.
        watchdog_ms: 1000,
        early_pulses: true,
    };

    /// Whether a board accepts it.
    pub fn is_valid(&self) -> bool {
        self.limits.iter().all(Travel::is_valid) && self.watchdog_ms > 0
    }
}

/// From host to board. Each gets one [`Reply`] with its sequence number, and is safe to send twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Starts a session: the hand relaxes and the board returns to [`Config::DEFAULT`].
    Hello {
        /// The version that the host wants to speak.
        version: u8,
    },
    /// Sets limits and time-outs.
    Configure(Config),
    /// Moves the fingers.
    Pose([PulseMicros; FINGERS]),
    /// Stops the pulses.
    Relax,
    /// Feeds the watchdog, and nothing else.
    Heartbeat,
    /// Switches the board's LED, so that a camera can time the whole loop.
    Led(bool),
    /// Sets the wrist's limits, which are [`Travel::DEFAULT`] after [`Command::Hello`].
    WristLimits(Travel),
    /// Moves the wrist, and leaves the fingers as they are.
    Wrist(PulseMicros),
}

/// From board to host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Sent unasked, once, with sequence number 0, when the board starts.
    Booted {
        /// The board's [`VERSION`](crate::VERSION).
        version: u8,
        /// Why it started.
        cause: ResetCause,
    },
    /// Answers [`Command::Hello`]. The session is open only if the two versions are equal.
    Welcome {
        /// The host's version if the board speaks it, or else the board's [`VERSION`](crate::VERSION).
        version: u8,
    },
    /// The command was carried out.
    Ack(Ack),
    /// The command changed nothing.
    Refused(Refusal),
}

/// The board's state just after a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ack {
    /// When the board read the command's last byte.
    pub at: BoardMicros,
    /// Whether any finger is getting pulses.
    pub holding: bool,
    /// Whether the command was a move that went outside the limits.
    pub clamped: bool,
    /// Damaged frames that the board has dropped in this session, modulo 128.
    pub damaged_frames: u8,
}

/// Why a board started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetCause {
    /// Most bootloaders erase the cause before the firmware can read it.
    Unknown = 0,
    /// Power was applied.
    PowerOn = 1,
    /// The reset button, or the host opening the port.
    External = 2,
    /// The supply sagged.
    BrownOut = 3,
    /// The firmware hung.
    Watchdog = 4,
}

/// Why a board refused a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No session is open. After a handshake, this means that the board has restarted.
    NoSession = 0,
    /// The [`Config`] or [`Travel`] is not valid.
    BadConfig = 1,
}
