//! What must hold for any bytes at all.

use core::fmt::Debug;

use crate::VERSION;
use crate::device::Device;
use crate::frame::{Decoder, Message, Packet, Sequence};
use crate::message::{BoardMicros, Command, Config, FINGERS, PulseMicros, Reply, Travel};

/// Feeds `data` to the decoders and the board, and panics if one of them breaks.
pub fn fuzz(data: &[u8]) {
    is_in_step_after(data, Command::Pose([PulseMicros(1234); FINGERS]));
    is_in_step_after(data, Reply::Welcome { version: VERSION });
    stays_in_range(data.iter().copied());
    stays_in_range(with_checksums(data));
}

fn is_in_step_after<M: Message + Debug + PartialEq>(noise: &[u8], message: M) {
    let packet = Packet { sequence: Sequence::new(9), message };
    let mut decoder = Decoder::new();
    let last = noise.iter().chain(&*packet.encode()).filter_map(|&byte| decoder.push(byte)).last();
    assert_eq!(last, Some(Ok(packet)));
}

fn stays_in_range(data: impl Iterator<Item = u8>) {
    let mut board = Device::new();
    let mut now = BoardMicros(u32::MAX - 5000);
    let hello = Packet { sequence: Sequence::new(0), message: Command::Hello { version: VERSION } };
    for byte in hello.encode().iter().copied().chain(data) {
        now.0 = now.0.wrapping_add(byte.into());
        board.receive(byte, now);
        board.tick(now);
        let outputs = board.outputs();
        for pulse in outputs.pulses.into_iter().chain([outputs.wrist]).flatten() {
            assert!((PulseMicros::MIN..=PulseMicros::MAX).contains(&pulse));
        }
    }
}

/// Reads `data` as commands with wild fields, which noise alone would never get past the checksum.
fn with_checksums(data: &[u8]) -> impl Iterator<Item = u8> {
    let command = |bytes: &[u8; 7]| {
        let widths = [1, 2, 3, 4, 5].map(|at| PulseMicros(u16::from(bytes[at]) * 12));
        match bytes[0] % 6 {
            0 => Command::Configure(Config {
                limits: [Travel { min: widths[0], max: widths[1] }; FINGERS],
                stagger_ms: bytes[3] % 4,
                idle_ms: bytes[4].into(),
                watchdog_ms: bytes[5].into(),
                early_pulses: bytes[6] > 127,
            }),
            1 => Command::Relax,
            2 => Command::WristLimits(Travel { min: widths[0], max: widths[1] }),
            3 => Command::Wrist(widths[0]),
            _ => Command::Pose(widths),
        }
    };
    data.as_chunks().0.iter().map(command).flat_map(|message| {
        let frame = Packet { sequence: Sequence::new(0), message }.encode();
        (0..frame.len()).map(move |at| frame[at])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeded_noise_breaks_nothing() {
        let mut state = 1u32;
        let mut noise = [0; 600];
        for length in 0..noise.len() {
            noise[..length].fill_with(|| {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                (state >> 24) as u8
            });
            fuzz(&noise[..length]);
        }
    }

    #[test]
    fn a_pose_cut_anywhere_breaks_nothing() {
        let message = Command::Pose([1000, 1250, 1500, 1750, 2000].map(PulseMicros));
        let pose = Packet { sequence: Sequence::new(42), message }.encode();
        (1..pose.len()).for_each(|length| fuzz(&pose[..length]));
    }
}
