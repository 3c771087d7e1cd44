//! The wire protocol between roshambot and its hand firmware, and the board's logic.
//!
//! Host and board share this crate, which needs no allocator and owns no port or clock. `PROTOCOL.md`
//! specifies the bytes.
//!
//! ```
//! use roshambot_firmware_protocol::{BoardMicros, Command, Device, Packet, Reply, Sequence, VERSION};
//!
//! let mut board = Device::new();
//! let hello = Packet { sequence: Sequence::new(1), message: Command::Hello { version: VERSION } };
//! let reply = hello.encode().iter().find_map(|&byte| board.receive(byte, BoardMicros(0)));
//! assert_eq!(reply.map(|reply| reply.message), Some(Reply::Welcome { version: VERSION }));
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod device;
mod frame;
#[cfg(any(test, fuzzing))]
mod invariants;
mod message;
mod wire;

pub use device::{Device, Outputs};
pub use frame::{DecodeError, Decoder, Frame, MAX_FRAME_LEN, Message, Packet, Sequence};
#[cfg(fuzzing)]
pub use invariants::fuzz;
pub use message::{
    Ack, BoardMicros, Command, Config, FINGERS, PulseMicros, Refusal, Reply, ResetCause, Travel,
};

/// The newest version of the protocol, which adds the wrist's commands.
pub const VERSION: u8 = 2;

/// The version that moves the fingers alone, which every board speaks.
pub const FINGERS_VERSION: u8 = 1;

/// The line's rate, with eight data bits, no parity and one stop bit. A 16 MHz board divides it exactly.
pub const BAUD_RATE: u32 = 500_000;
