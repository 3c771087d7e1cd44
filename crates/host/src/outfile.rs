//! Writing whole or not at all: a draft beside the file takes its place once it is on the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use crate::private;

const DRAFT_PREFIX: &str = ".roshambot-";
/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// A place that may be written. Nothing is there until `write` has succeeded.
pub struct OutFile {
    path: PathBuf,
    way: Way,
}

enum Way {
    Replace,
    /// A pipe or a device, which cannot be replaced.
    Stream,
    StandardOutput,
}

impl OutFile {
    pub fn standard_output(path: &Path) -> Self {
        Self { path: path.to_owned(), way: Way::StandardOutput }
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        let found = fs::metadata(path).ok();
        if found.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir()) {
            return Ok(Self { path: path.to_owned(), way: Way::Stream });
        }
        if found.is_some() {
            // A rename would replace even a file that is write-protected.
            File::options().append(true).open(path)?;
        }
        draft_beside(&resolve(path), "")?;
        Ok(Self { path: path.to_owned(), way: Way::Replace })
    }

    /// An error from `fill` that is no failure to write is passed on as it is.
    pub fn write<T>(&self, fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let failure = || cannot_write(&self.path);
        match self.way {
            Way::Replace => {
                let place = resolve(&self.path);
                let mut draft = draft_beside(&place, "").with_context(failure)?;
                let filled = pour(&self.path, draft.as_file_mut(), fill)?;
                put_in_place(draft, &place).with_context(failure)?;
                Ok(filled)
            }
            Way::Stream => {
                pour(&self.path, File::options().write(true).open(&self.path).with_context(failure)?, fill)
            }
            Way::StandardOutput => pour(&self.path, io::stdout().lock(), fill),
        }
    }

    /// An empty file with this ending, for a library that writes only by name. Give it to `adopt`.
    pub fn draft(&self, ending: &str) -> anyhow::Result<NamedTempFile> {
        let draft = match self.way {
            Way::Replace => draft_beside(&resolve(&self.path), ending),
            Way::Stream | Way::StandardOutput => NamedTempFile::with_suffix(ending),
        };
        draft.with_context(|| cannot_write(&self.path))
    }

    /// Makes a finished draft the output.
    pub fn adopt(self, draft: NamedTempFile) -> anyhow::Result<()> {
        match self.way {
            Way::Replace => {
                put_in_place(draft, &resolve(&self.path)).with_context(|| cannot_write(&self.path))
            }
            Way::Stream | Way::StandardOutput => {
                self.write(|out| Ok(io::copy(&mut draft.reopen()?, out).map(drop)?))
            }
        }
    }
}

/// Stores a file that the program named itself, or has just read and edited. Its folder is made if need be.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let place = resolve(path);
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut draft = draft_beside(&place, "")?;
    draft.as_file_mut().write_all(bytes)?;
    put_in_place(draft, &place)
}

/// As [`replace`], but a new file and new folders are for their owner alone.
pub fn replace_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let place = resolve(path);
    let folder = place.parent().unwrap_or(&place);
    private::create_folder(folder)?;
    let mut draft = NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)?;
    draft.as_file_mut().write_all(bytes)?;
    put_in_place(draft, &place)
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; check that its folder exists, may be written and has room", path.display())
}

/// Where `path` leads, even if no file is there yet. So a link stays a link.
pub fn resolve(path: &Path) -> PathBuf {
    let mut place = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&place) else { break };
        place.pop();
        place.push(target);
    }
    let folder = place.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(place.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(place)
}

fn draft_beside(place: &Path, ending: &str) -> io::Result<NamedTempFile> {
    // Made like any other file, it gets the usual permissions and not a temporary file's private ones.
    tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .suffix(ending)
        .make_in(place.parent().unwrap_or(place), |name| File::create_new(name))
}

fn put_in_place(draft: NamedTempFile, place: &Path) -> io::Result<()> {
    if let Ok(old) = fs::metadata(place) {
        // Only root can give a file away, and some file systems have no owners or permissions to keep.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    draft.as_file().sync_all()?;
    draft.persist(place)?;
    place.parent().into_iter().for_each(sync_folder);
    Ok(())
}

/// Keeps a power cut from undoing a file's new name. Windows and some file systems have no way to.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

fn pour<T>(
    path: &Path,
    sink: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let mut out = BufWriter::new(Watched { sink, has_failed: false });
    let filled = fill(&mut out).and_then(|filled| Ok(out.flush().map(|()| filled)?));
    if out.get_ref().has_failed { filled.with_context(|| cannot_write(path)) } else { filled }
}

/// Remembers a failure to write, however the caller wraps it.
struct Watched<W> {
    sink: W,
    has_failed: bool,
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes).inspect_err(|_| self.has_failed = true)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush().inspect_err(|_| self.has_failed = true)
    }
}
