//! What a build that cannot write video has in its place.

use std::path::Path;

use super::notes::Notes;
use crate::outfile::Outputs;
use roshambot_core::frame::Frame;

/// Cannot be made in this build.
pub(crate) enum Annotator {}

impl Annotator {
    pub fn create(_path: &Path, _outputs: &mut Outputs) -> anyhow::Result<Self> {
        anyhow::bail!("this build cannot write video; rebuild it with the `opencv` feature")
    }

    pub fn add(&mut self, _frame: Frame<'_>, _notes: &Notes) -> anyhow::Result<()> {
        match *self {}
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self {}
    }
}
