//! Framing, checksum and the streaming decoder.
//!
//! Only a frame's first byte has its top bit set. So nothing is escaped, every pose takes the same time on
//! the wire, and the decoder is in step at the first whole frame after any noise.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

/// The length of the longest frame.
pub const MAX_FRAME_LEN: usize = 30;

const START_BIT: u8 = 0x80;
const U7_MAX: u8 = 0x7F;
const U14_MAX: u16 = 0x3FFF;
const CHECKSUM_LEN: usize = 2;
/// Kind, sequence number and checksum.
const OVERHEAD: usize = 2 + CHECKSUM_LEN;

/// A message's number, from 0 to 127, which its reply repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sequence(u8);

impl Sequence {
    /// Takes `number` modulo 128.
    pub const fn new(number: u8) -> Self {
        Self(number & U7_MAX)
    }

    /// The number after this one.
    #[must_use]
    pub const fn next(self) -> Self {
        Self::new(self.0 + 1)
    }

    /// The number itself.
    pub const fn get(self) -> u8 {
        self.0
    }
}

/// A [`Command`](crate::Command) or a [`Reply`](crate::Reply).
pub trait Message: Codec {}

/// Not exported, which seals [`Message`].
pub trait Codec: Sized {
    fn payload_len(kind: u8) -> Option<usize>;
    fn kind(&self) -> u8;
    fn write(&self, frame: &mut Frame);
    fn read(kind: u8, fields: &mut Fields) -> Option<Self>;
}

/// A numbered message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packet<M> {
    /// Pairs a reply with its command.
    pub sequence: Sequence,
    /// What is said.
    pub message: M,
}

impl<M: Message> Packet<M> {
    /// The bytes to write. A number too large for its field is sent as the largest that fits.
    pub fn encode(&self) -> Frame {
        let mut frame = Frame::EMPTY;
        frame.push(self.message.kind());
        frame.push(self.sequence.0);
        self.message.write(&mut frame);
        frame.put_u14(checksum(&frame));
        frame
    }
}

/// The bytes of one packet; it dereferences to `[u8]`.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    bytes: [u8; MAX_FRAME_LEN],
    len: usize,
}

impl Frame {
    const EMPTY: Self = Self { bytes: [0; MAX_FRAME_LEN], len: 0 };

    fn push(&mut self, byte: u8) {
        self.bytes[self.len] = byte;
        self.len += 1;
    }

    pub(crate) fn put_u7(&mut self, value: u8) {
        self.push(value.min(U7_MAX));
    }

    pub(crate) fn put_u14(&mut self, value: u16) {
        let value = value.min(U14_MAX);
        self.push(value as u8 & U7_MAX);
        self.push((value >> 7) as u8);
    }

    pub(crate) fn put_u32(&mut self, value: u32) {
        self.put_u14(value as u16 & U14_MAX);
        self.put_u14((value >> 14) as u16 & U14_MAX);
        self.push((value >> 28) as u8);
    }
}

impl Deref for Frame {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl AsRef<[u8]> for Frame {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Reads numbers from the front of a payload.
pub struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    pub(crate) fn u7(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub(crate) fn flag(&mut self) -> Option<bool> {
        self.u7().filter(|&value| value <= 1).map(|value| value == 1)
    }

    pub(crate) fn u14(&mut self) -> Option<u16> {
        Some(u16::from(self.u7()?) | u16::from(self.u7()?) << 7)
    }

    pub(crate) fn u32(&mut self) -> Option<u32> {
        Some(u32::from(self.u14()?) | u32::from(self.u14()?) << 14 | u32::from(self.u7()?) << 28)
    }
}

/// CRC-14/DARC, which fills two seven-bit bytes.
fn checksum(bytes: &[u8]) -> u16 {
    const REFLECTED_POLYNOMIAL: u16 = 0x2804;
    let shift = |crc: u16, _| if crc & 1 == 1 { crc >> 1 ^ REFLECTED_POLYNOMIAL } else { crc >> 1 };
    bytes.iter().fold(0, |crc, &byte| (0..8u8).fold(crc ^ u16::from(byte), shift))
}

/// Why a frame was dropped. Decoding goes on regardless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The first byte names no message of this direction: noise, or an echo.
    UnknownKind(u8),
    /// Another frame began before this one ended.
    Truncated,
    /// The frame was damaged on the way.
    BadChecksum,
    /// The frame arrived whole, but a field holds a value that means nothing.
    BadField,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownKind(kind) => write!(f, "a frame of unknown kind {kind:#04X}"),
            Self::Truncated => f.write_str("a frame that was cut short"),
            Self::BadChecksum => f.write_str("a frame with a wrong checksum"),
            Self::BadField => f.write_str("a frame with a meaningless field"),
        }
    }
}

impl core::error::Error for DecodeError {}

/// Turns a stream of bytes into packets, in fixed memory.
#[derive(Clone, Debug)]
pub struct Decoder<M> {
    frame: Frame,
    /// Bytes that the frame still lacks; 0 between frames.
    missing: usize,
    message: PhantomData<M>,
}

impl<M: Message> Decoder<M> {
    /// A decoder that waits for the start of a frame.
    pub const fn new() -> Self {
        Self { frame: Frame::EMPTY, missing: 0, message: PhantomData }
    }

    /// Takes the next byte, and gives a packet on its last byte. Bytes between frames are skipped.
    pub fn push(&mut self, byte: u8) -> Option<Result<Packet<M>, DecodeError>> {
        if byte & START_BIT != 0 {
            return self.start(byte).err().map(Err);
        }
        self.missing = self.missing.checked_sub(1)?;
        self.frame.push(byte);
        (self.missing == 0).then(|| self.finish())
    }

    fn start(&mut self, kind: u8) -> Result<(), DecodeError> {
        let interrupted = core::mem::take(&mut self.missing) > 0;
        self.missing = M::payload_len(kind).ok_or(DecodeError::UnknownKind(kind))? + OVERHEAD - 1;
        self.frame.len = 0;
        self.frame.push(kind);
        if interrupted { Err(DecodeError::Truncated) } else { Ok(()) }
    }

    fn finish(&self) -> Result<Packet<M>, DecodeError> {
        let (body, sum) = self.frame.split_at(self.frame.len - CHECKSUM_LEN);
        if Fields(sum).u14() != Some(checksum(body)) {
            return Err(DecodeError::BadChecksum);
        }
        let message = M::read(body[0], &mut Fields(&body[2..])).ok_or(DecodeError::BadField)?;
        Ok(Packet { sequence: Sequence(body[1]), message })
    }
}

impl<M: Message> Default for Decoder<M> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn checksum_has_the_catalogued_check_value() {
        assert_eq!(super::checksum(b"123456789"), 0x082D);
    }
}
