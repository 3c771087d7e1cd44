//! Damaged input.

use roshambot_firmware_protocol::*;

fn pose() -> Frame {
    let message = Command::Pose([1000, 1250, 1500, 1750, 2000].map(PulseMicros));
    Packet { sequence: Sequence::new(42), message }.encode()
}

fn errors(bytes: &[u8]) -> Vec<DecodeError> {
    let mut decoder = Decoder::<Command>::new();
    bytes.iter().filter_map(|&byte| decoder.push(byte)).map(Result::unwrap_err).collect()
}

#[test]
fn a_frame_cut_anywhere_costs_only_itself() {
    for len in 1..pose().len() {
        assert_eq!(errors(&[&pose()[..len], &pose()[..1]].concat()), [DecodeError::Truncated]);
    }
}

#[test]
fn no_pose_with_one_or_two_flipped_bits_is_accepted() {
    for first in 0..pose().len() * 8 {
        for second in 0..=first {
            let mut bytes = pose().to_vec();
            bytes[first / 8] ^= 1 << (first % 8);
            bytes[second / 8] ^= u8::from(second != first) << (second % 8);
            let mut decoder = Decoder::<Command>::new();
            assert!(!bytes.iter().any(|&byte| matches!(decoder.push(byte), Some(Ok(_)))), "{bytes:02X?}");
        }
    }
}

#[test]
fn errors_say_what_was_wrong() {
    let mut damaged = pose().to_vec();
    damaged[3] ^= 1;
    assert_eq!(errors(&damaged), [DecodeError::BadChecksum]);
    assert_eq!(errors(&Device::announcement(ResetCause::Unknown).encode()), [DecodeError::UnknownKind(0xC1)]);
}
