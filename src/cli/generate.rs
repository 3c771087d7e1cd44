//! `roshambot generate`: manual pages and shell completions, made from the help text.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Command;
use clap_complete::Shell;

use crate::outfile::{Force, Kind, Outputs, start_of};

const MANUAL_PAGE: Kind = Kind {
    name: "a manual page of roshambot",
    is_in: |path| start_of(path).lines().any(|line| line.starts_with(".TH roshambot")),
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Write a manual page for each command
    Man {
        /// Where to write them; it is made if it is missing
        folder: PathBuf,
        #[command(flatten)]
        force: Force,
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
}

pub fn run(args: Args, mut program: Command) -> anyhow::Result<()> {
    match args.what {
        What::Man { folder, force } => write_manual(program, &folder, force),
        What::Completions { shell } => {
            // The generator panics when a write fails, so it is not given the pipe itself.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program, "roshambot", &mut script);
            match io::stdout().write_all(&script) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result.context("cannot write the completion script"),
            }
        }
    }
}

fn write_manual(program: Command, folder: &Path, force: Force) -> anyhow::Result<()> {
    let failure = || format!("cannot write to {}; name a folder that you may write", folder.display());
    let drafts =
        fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder)).with_context(failure)?;
    clap_mangen::generate_to(program, &drafts).with_context(failure)?;
    let mut outputs = Outputs::new(force, []);
    let mut pages = Vec::new();
    for draft in drafts.path().read_dir()? {
        let draft = draft?;
        pages.push((outputs.claim(&folder.join(draft.file_name()), MANUAL_PAGE)?, fs::read(draft.path())?));
    }
    pages.into_iter().try_for_each(|(file, page)| file.write(|out| Ok(out.write_all(&page)?)))
}
