//! The booth's command-line flags.

use std::path::PathBuf;
use std::time::Duration;

use super::log::{ROUND_LOG, RoundLog, default_log_path, older_half};
use super::words;
use crate::outfile::{Force, Outputs};
use crate::usage_error::UsageError;
use crate::web::{Listener, WebArgs};
use roshambot_booth::{Aim, Choices, OpenHours, Setup};
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;

/// The flags of the scoreboard.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct PageArgs {
    #[command(flatten)]
    web: WebArgs,
    /// The scoreboard's language: en, ja, de, es, or one from --words [default: the browser's]
    #[arg(long, value_name = "CODE", requires = "web", help_heading = "Booth")]
    language: Option<String>,
    /// A file that adds a language to the scoreboard, or changes its words
    #[arg(long, value_name = "FILE", requires = "web", help_heading = "Booth")]
    words: Option<PathBuf>,
}

/// The flags that `play`, `replay` and `demo` share.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct BoothArgs {
    #[command(flatten)]
    pub(super) page: PageArgs,
    /// Rounds in a match, not counting ties; an odd number [default: 3]
    #[arg(long, value_name = "N", value_parser = parse_best_of, help_heading = "Booth")]
    best_of: Option<u8>,
    /// How the robot tries to end each round; it can lose or tie on purpose [default: win]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Booth")]
    outcome: Option<Aim>,
    /// Seed of the fair mode's choices [default: random in play, else 0]
    #[arg(long, value_name = "N", help_heading = "Booth")]
    seed: Option<u64>,
    /// Append rounds to this log [default: play uses the one that `stats` reads, the others none]
    #[arg(long, value_name = "FILE", help_heading = "Booth")]
    log: Option<PathBuf>,
    /// Keep no round log, and none of the operator's choices but a stop
    #[arg(long, conflicts_with = "log", help_heading = "Booth")]
    no_log: bool,
    /// The most disk space that the round log takes; its oldest half is deleted to keep within it [default: no limit]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Booth")]
    log_limit: Option<u32>,
    /// Play even if the operator had stopped the hand before this start
    #[arg(long, help_heading = "Booth")]
    pub(super) resume: bool,
    #[command(flatten)]
    force: Force,
}

/// The flags that only live play has.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct UnattendedArgs {
    /// Make an attract move after this many seconds without a player [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Booth")]
    pub(super) attract: Option<Duration>,
    /// Make attract moves only within these local times, such as 09:00-18:00
    #[arg(long, value_name = "FROM-TO", requires = "attract", help_heading = "Booth")]
    pub(super) open_hours: Option<OpenHours>,
    /// Seconds between status lines on standard error [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Booth")]
    heartbeat: Option<Duration>,
}

impl From<WebArgs> for BoothArgs {
    fn from(web: WebArgs) -> Self {
        Self { page: PageArgs { web, ..PageArgs::default() }, ..Self::default() }
    }
}

impl PageArgs {
    /// The open port, and the routes that give a page its words. `None` without `--web`.
    pub fn bind(&self) -> anyhow::Result<Option<(Listener, axum::Router)>> {
        let Some(listener) = Listener::bind(&self.web)? else { return Ok(None) };
        Ok(Some((listener, words::routes(self.words.as_deref(), self.language.as_deref())?)))
    }
}

impl BoothArgs {
    pub(super) fn setup(&self, tuning: Tuning) -> anyhow::Result<Setup> {
        let aim = self.outcome.unwrap_or_default();
        if tuning.mode == Mode::Fair && aim != Aim::Win {
            let message = "in fair mode the robot chooses before it sees the throw, so it cannot lose or tie \
                           on purpose; drop --outcome, or use --mode throw";
            return Err(UsageError(message.into()).into());
        }
        Ok(Setup { tuning, aim, best_of: self.best_of.unwrap_or(Setup::USUAL_BEST_OF) })
    }

    /// What these flags and the tuning's choose.
    pub(super) fn and(&self, tuning: Choices) -> Choices {
        Choices { outcome: self.outcome, best_of: self.best_of, ..tuning }
    }

    pub(super) fn seed(&self, live: bool) -> u64 {
        self.seed.unwrap_or_else(|| if live { fastrand::u64(..) } else { 0 })
    }

    /// The outputs of a command that reads `inputs`, once it has allowed the log. Call it before `Booth::start`.
    pub fn outputs(&self, live: bool, inputs: Vec<PathBuf>) -> anyhow::Result<Outputs> {
        let mut outputs = Outputs::new(self.force, inputs.into_iter().chain(self.page.words.clone()));
        if let Some(log) = self.log(live) {
            outputs.allow(log.path(), ROUND_LOG)?;
            outputs.allow(&older_half(log.path()), ROUND_LOG)?;
            // The log is opened anew for each round, and a named pipe forgets what nobody has read by then.
            #[cfg(unix)]
            if let Ok(found) = log.path().canonicalize().and_then(std::fs::metadata)
                && std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type())
            {
                let name = log.path().display();
                Err(UsageError(format!(
                    "{name} is a named pipe, which would lose rounds; log to a file, or pipe --json"
                )))?;
            }
        }
        Ok(outputs)
    }

    pub(super) fn log(&self, live: bool) -> Option<RoundLog> {
        let path = self.log.clone().or_else(|| (live && !self.no_log).then(default_log_path))?;
        Some(RoundLog::new(path, self.log_limit.map(|megabytes| u64::from(megabytes) * 1_000_000)))
    }
}

impl UnattendedArgs {
    pub(super) fn heartbeat(&self) -> Duration {
        self.heartbeat.unwrap_or(Duration::from_secs(300))
    }
}

fn parse_best_of(text: &str) -> Result<u8, &'static str> {
    let rounds = text.trim().parse().unwrap_or(0);
    Choices { best_of: Some(rounds), ..Choices::default() }.check().map(|()| rounds)
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1..=86_400).contains(seconds));
    seconds.map(Duration::from_secs).ok_or_else(|| "give whole seconds from 1 to 86400".into())
}

/// Runs every parser of flag text, and that of the kept choices.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    crate::web::fuzz_flags(&text);
    let _ = (
        parse_best_of(&text),
        parse_seconds(&text),
        text.parse::<OpenHours>(),
        super::state_file::parse(&text),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flag_text_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["[", "]", ":", "-", ".", "0", "9", "24", "255", "http://", "é", "–", " ", "pm", "am"];
        for _ in 0..5000 {
            let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            fuzz(text.as_bytes());
        }
    }
}
