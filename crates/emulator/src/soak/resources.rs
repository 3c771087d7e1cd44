//! Whether a process's memory, file handles and threads stay flat.

use std::fs;

use serde_json::{Value, json};

/// Each measure with the growth that is allowed. An allocator keeps some freed memory, and a device that is
/// away for much of one third of the run has its handles and threads missing from that third.
const MEASURES: [(&str, u64); 3] = [("memory_kb", 8192), ("handles", 3), ("threads", 3)];

pub struct Resources {
    folder: String,
    samples: Vec<[u64; 3]>,
}

impl Resources {
    pub fn of(process: u32) -> Self {
        Self { folder: format!("/proc/{process}"), samples: Vec::new() }
    }

    pub fn sample(&mut self) {
        let status = fs::read_to_string(format!("{}/status", self.folder)).unwrap();
        let field = |name| {
            let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            value.expect("the program has ended").parse().unwrap()
        };
        let handles = fs::read_dir(format!("{}/fd", self.folder)).unwrap().count() as u64;
        self.samples.push([field("RssAnon:"), handles, field("Threads:")]);
    }

    /// Compares the highest values of the run's first third and of its last.
    pub fn check(self) -> Value {
        let third = self.samples.len() / 3;
        let figures = MEASURES.into_iter().enumerate().map(|(place, (name, allowed))| {
            let peak = |samples: &[[u64; 3]]| samples.iter().map(|sample| sample[place]).max().unwrap();
            let early = peak(&self.samples[..third]);
            let late = peak(&self.samples[2 * third..]);
            assert!(late <= early + allowed, "{name} grew from {early} to {late}");
            (name.to_owned(), json!([early, late]))
        });
        Value::Object(figures.collect())
    }
}
