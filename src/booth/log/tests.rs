use super::*;
use crate::booth::log_parser::{SAMPLE, read_log};

fn numbered(number: usize) -> Entry {
    let entry: Entry = serde_json::from_str(SAMPLE.lines().next().unwrap()).unwrap();
    Entry { lead_ms: Some(number as f64), ..entry }
}

fn numbers_in(path: &Path) -> Vec<usize> {
    let mut numbers = Vec::new();
    let keep = |entry: Entry| {
        numbers.extend(entry.lead_ms.map(|number| number as usize));
        Ok(())
    };
    read_log(path, keep).unwrap();
    numbers
}

#[test]
fn lines_are_written_as_in_the_stored_sample() {
    let timed = include_str!("../../../fixtures/formats/rounds-v1-timed.jsonl");
    let marked = include_str!("../../../fixtures/formats/rounds-v1-marked.jsonl");
    for line in SAMPLE.lines().chain(timed.lines()).chain(marked.lines()) {
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Entry>(line).unwrap()).unwrap(), line);
    }
}

#[test]
fn a_disk_that_fills_at_any_byte_neither_loses_nor_repeats_a_round() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rounds.jsonl");
    let length = serde_json::to_string(&numbered(0)).unwrap().len() + 1;
    for free in (0..15).chain(length - 3..length + 3).chain((15..2 * length).step_by(17)) {
        let mut log = RoundLog::new(path.clone(), None);
        (0..3).for_each(|number| log.push(&numbered(number)));
        let mut disk = vec![0; free];
        assert!(append(&mut log.waiting, &mut disk.as_mut_slice(), u64::MAX).is_err());
        fs::write(&path, disk).unwrap();
        assert!(is_log(&path), "{free} bytes free");
        log.flush().unwrap();
        assert_eq!(numbers_in(&path), [0, 1, 2], "{free} bytes free");
    }
}

#[test]
fn rounds_are_added_to_a_log_that_was_saved_as_utf16() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rounds.jsonl");
    let saved = format!("\u{FEFF}{}\r\n", serde_json::to_string(&numbered(0)).unwrap());
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        fs::write(&path, Vec::from_iter(saved.encode_utf16().flat_map(encode))).unwrap();
        assert!(is_log(&path));
        let mut log = RoundLog::new(path.clone(), None);
        log.push(&numbered(1));
        log.flush().unwrap();
        assert_eq!(numbers_in(&path), [0, 1]);
    }
}

#[test]
fn the_cap_drops_the_oldest_rounds_only() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/rounds.jsonl");
    let mut log = RoundLog::new(path.clone(), Some(10_000));
    for number in 0..200 {
        log.push(&numbered(number));
        if number % 70 == 59 {
            log.flush().unwrap();
        }
    }
    let size = |path: &Path| fs::metadata(path).unwrap().len();
    assert!((5000..=10_000).contains(&(size(&path) + size(&older_half(&path)))));
    let kept = numbers_in(&path);
    assert_eq!(kept, (200 - kept.len()..200).collect::<Vec<_>>());
    let deleted = describe_rounds(&older_half(&path)).unwrap();
    assert!(
        deleted.ends_with(" rounds, from 2026-12-01T10:00:00.000Z to 2026-12-01T10:00:00.000Z"),
        "{deleted}"
    );
}

#[test]
fn writers_that_share_a_log_rotate_it_once_and_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let length = serde_json::to_string(&numbered(10)).unwrap().len() as u64 + 1;
    for attempt in 0..20 {
        let path = folder.path().join(attempt.to_string());
        let together = std::sync::Barrier::new(4);
        let write = |numbers: std::ops::Range<usize>| {
            let mut log = RoundLog::new(path.clone(), Some(2 * 40 * length));
            numbers.for_each(|number| log.push(&numbered(number)));
            log
        };
        write(10..50).flush().unwrap();
        std::thread::scope(|scope| {
            for first in 50..54 {
                let mut log = write(first..first + 1);
                let together = &together;
                scope.spawn(move || {
                    together.wait();
                    log.flush().unwrap();
                });
            }
        });
        let mut kept = numbers_in(&path);
        kept.sort_unstable();
        assert_eq!(kept, Vec::from_iter(10..54));
    }
}
