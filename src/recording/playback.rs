//! Reads a recording back.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::format::{Decoder, FIRST_PLAN, Record};
use super::frames::Planes;
use super::stretches::stretches_in;
use roshambot_core::frame::Frame;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::round::Plan;
use roshambot_core::tuning::Tuning;

/// What the live run did to its pipeline before a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cues {
    /// The pipeline was reset, with this tuning. Always so for the first frame.
    pub restart: Option<Tuning>,
    /// The plan in force.
    pub plan: Plan,
}

impl Cues {
    /// Does the same to `pipeline`.
    pub fn apply(&self, pipeline: &mut Pipeline) {
        if let Some(tuning) = self.restart {
            pipeline.retune(tuning);
        }
        pipeline.set_plan(self.plan);
    }
}

/// The frames of one stretch, or of every stretch in a folder.
pub(crate) struct Playback {
    remaining: std::vec::IntoIter<PathBuf>,
    current: Option<(PathBuf, Decoder<BufReader<File>>)>,
    planes: Planes,
    plan: Plan,
    warnings: Vec<String>,
}

impl Playback {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let stretches = if path.is_dir() {
            stretches_in(path)?.into_iter().map(|(_, path)| path).collect()
        } else {
            vec![path.to_owned()]
        };
        Ok(Self {
            remaining: stretches.into_iter(),
            current: None,
            planes: Planes::default(),
            plan: FIRST_PLAN,
            warnings: Vec::new(),
        })
    }

    pub fn read(&mut self) -> anyhow::Result<Option<(Frame<'_>, Cues)>> {
        let mut restart = None;
        loop {
            let Some((path, decoder)) = &mut self.current else {
                let Some(path) = self.remaining.next() else { return Ok(None) };
                let decoder =
                    File::open(&path).map_err(Into::into).map(BufReader::new).and_then(Decoder::new);
                self.current = Some((path.clone(), decoder.with_context(|| name_of(&path))?));
                continue;
            };
            match decoder.next(&mut self.planes).with_context(|| name_of(path))? {
                Record::Tuning(tuning) => {
                    restart = Some(tuning);
                    self.plan = FIRST_PLAN;
                    self.planes = Planes::default();
                }
                Record::Plan(plan) => self.plan = plan,
                Record::Frame { index, time } => {
                    let picture = self.planes.view().context("a frame's planes differ in size")?;
                    let frame = Frame { picture, index, time };
                    return Ok(Some((frame, Cues { restart, plan: self.plan })));
                }
                Record::End => self.current = None,
                Record::Torn => {
                    let name = path.display();
                    self.warnings.push(format!("{name} is truncated; its whole frames were played"));
                    self.current = None;
                }
            }
        }
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
