//! `roshambot generate`: manual pages and shell completions, made from the help text.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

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
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.what {
        What::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| {
                format!("cannot write to {}; name a folder that you may write", folder.display())
            }),
        What::Completions { shell } => {
            // The generator panics when a write fails, so it is not given the pipe itself.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "roshambot", &mut script);
            match io::stdout().write_all(&script) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result.context("cannot write the completion script"),
            }
        }
    }
}
