//! Decides whether an output may go where it was sent.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use same_file::Handle;

use crate::text;
use crate::usage_error::UsageError;
use roshambot_host::outfile::{OutFile, cannot_write, resolve};

/// The `--force` flag.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Force {
    /// Write to a file even if it holds something else; an input is never written to
    #[arg(long)]
    pub force: bool,
}

/// A kind of output.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    /// With its article, as in "a trace".
    pub name: &'static str,
    /// Whether a file, which is not empty, is an earlier output of this kind.
    pub is_in: fn(&Path) -> bool,
}

/// The first few kilobytes of a file, as text. Empty if it cannot be read.
pub(crate) fn start_of(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
    text::decode(&start)
}

/// The files that one command writes, and those that it must spare.
pub(crate) struct Outputs {
    force: bool,
    inputs: Vec<PathBuf>,
    /// With their links resolved.
    granted: BTreeSet<PathBuf>,
}

impl Outputs {
    /// A folder among the `inputs` stands for the files directly in it.
    pub fn new(force: Force, inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { force: force.force, inputs: inputs.into_iter().collect(), granted: BTreeSet::new() }
    }

    /// Grants `path` to be replaced. A place that cannot be written is found now, before the work.
    pub fn claim(&mut self, path: &Path, kind: Kind) -> anyhow::Result<OutFile> {
        if is_standard_output(path) {
            self.spare_inputs(path)?;
            return Ok(OutFile::standard_output(path));
        }
        self.allow(path, kind)?;
        OutFile::at(path).with_context(|| cannot_write(path))
    }

    /// Allows `path` to be written by its owner, as a log is appended to.
    pub fn allow(&mut self, path: &Path, kind: Kind) -> Result<(), UsageError> {
        self.spare_inputs(path)?;
        let name = path.display();
        let holds_data = match fs::metadata(path) {
            Ok(found) if found.is_file() => found.len() > 0 && !(kind.is_in)(path),
            #[cfg(unix)]
            Ok(found) if std::os::unix::fs::FileTypeExt::is_block_device(&found.file_type()) => true,
            Ok(_) => return Ok(()),
            Err(_) => false,
        };
        if holds_data && !self.force {
            return Err(UsageError(format!(
                "{name} is not {}, so it was left alone; name another file, or give --force to write to it",
                kind.name
            )));
        }
        if !self.granted.insert(resolve(path)) {
            return Err(UsageError(format!("{name} is named for two outputs; give each a file of its own")));
        }
        Ok(())
    }

    /// Refuses `path` if it is one of the inputs.
    pub fn spare_inputs(&self, path: &Path) -> Result<(), UsageError> {
        let Some(output) = identity(path) else { return Ok(()) };
        let mut inputs = self.inputs.iter().flat_map(|input| {
            let inside = input.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            inside.chain([input.clone()])
        });
        match inputs.find(|input| identity(input).is_some_and(|input| input == output)) {
            Some(input) => Err(UsageError(format!(
                "{} is this command's input {}, so it was left alone; name another file for the output",
                path.display(),
                input.display()
            ))),
            None => Ok(()),
        }
    }
}

/// What a plain file is under all of its names. A pipe has none, as opening it could wait for ever.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Whether `path` is `/dev/stdout` by some name, while the shell sends that to a file.
fn is_standard_output(path: &Path) -> bool {
    let is_alias = path.starts_with("/dev") || path.starts_with("/proc");
    is_alias && identity(path).is_some_and(|file| Handle::stdout().is_ok_and(|stdout| stdout == file))
}
