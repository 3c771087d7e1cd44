//! The booth's command-line flags.

use std::path::PathBuf;
use std::time::Duration;

use super::host::{Aim, Rules};
use super::log::{RoundLog, default_log_path};
use super::routine::OpenHours;
use crate::game::rules::Mode;
use crate::pipeline::Tuning;
use crate::usage::UsageError;

const LOOPBACK: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 8080;

/// The flags of the web page.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct WebArgs {
    /// Serve the scoreboard: a port on this computer alone (8080), or HOST:PORT (0.0.0.0:8080)
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "8080")]
    #[arg(value_parser = parse_address, help_heading = "Booth")]
    pub(super) web: Option<Address>,
    /// The secret that the picture and the controls need [default: none on loopback, else a random one]
    #[arg(long, env = "ROSHAMBOT_TOKEN", hide_env_values = true)]
    #[arg(value_parser = parse_token, help_heading = "Booth")]
    pub(super) token: Option<String>,
}

/// The flags that `play`, `replay` and `demo` share.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct BoothArgs {
    #[command(flatten)]
    pub(super) web: WebArgs,
    /// Rounds in a match, not counting ties; an odd number [default: 3]
    #[arg(long, value_name = "N", value_parser = parse_best_of, help_heading = "Booth")]
    best_of: Option<u8>,
    /// How the robot tries to end each round; it can lose or tie on purpose
    #[arg(long, value_enum, ignore_case = true, default_value_t, help_heading = "Booth")]
    outcome: Aim,
    /// Seed of the fair mode's choices [default: random in play, else 0]
    #[arg(long, value_name = "N", help_heading = "Booth")]
    seed: Option<u64>,
    /// Append rounds to this log [default: play uses the one that `stats` reads, the others none]
    #[arg(long, value_name = "FILE", help_heading = "Booth")]
    log: Option<PathBuf>,
    /// Keep no round log
    #[arg(long, conflicts_with = "log", help_heading = "Booth")]
    no_log: bool,
    /// The most disk space that the round log takes; its oldest half goes first [default: 200]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Booth")]
    log_limit: Option<u32>,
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
        Self { web, ..Self::default() }
    }
}

impl BoothArgs {
    pub(super) fn rules(&self, tuning: Tuning, live: bool) -> anyhow::Result<Rules> {
        if tuning.mode == Mode::Fair && self.outcome != Aim::Win {
            let message = "in fair mode the robot chooses before it sees the throw, so it cannot lose or tie \
                           on purpose; drop --outcome, or use --mode throw";
            return Err(UsageError(message.into()).into());
        }
        let seed = self.seed.unwrap_or_else(|| if live { fastrand::u64(..) } else { 0 });
        Ok(Rules { tuning, aim: self.outcome, best_of: self.best_of.unwrap_or(3), seed })
    }

    pub(super) fn log(&self, live: bool) -> Option<RoundLog> {
        let path = self.log.clone().or_else(|| (live && !self.no_log).then(default_log_path))?;
        Some(RoundLog::new(path, u64::from(self.log_limit.unwrap_or(200)) * 1_000_000))
    }
}

impl UnattendedArgs {
    pub(super) fn heartbeat(&self) -> Duration {
        self.heartbeat.unwrap_or(Duration::from_secs(300))
    }
}

/// Where the page is served.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Address {
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
}

fn parse_address(text: &str) -> Result<Address, String> {
    let text = text.trim();
    let text = text.strip_prefix("http://").unwrap_or(text).trim_end_matches('/');
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()),
        None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", text.parse().ok()),
        _ => (text, Some(DEFAULT_PORT)),
    };
    let port = port.ok_or("the port must be a number up to 65535, as in 8080 or 0.0.0.0:8080")?;
    let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    let plain = |host: &str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    match bracketed {
        Some(host) if host.parse::<std::net::Ipv6Addr>().is_ok() => Ok(Address { host: host.into(), port }),
        None if host.is_empty() => Ok(Address { host: LOOPBACK.into(), port }),
        None if plain(host) => Ok(Address { host: host.to_ascii_lowercase(), port }),
        _ => Err("write a port or HOST:PORT, as in 8080, 0.0.0.0:8080 or [::1]:8080".into()),
    }
}

/// A token travels in a link and in a header, so it keeps to characters that neither escapes.
fn parse_token(text: &str) -> Result<String, String> {
    let token = text.trim();
    let plain = token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte));
    if plain && (8..=200).contains(&token.len()) {
        Ok(token.into())
    } else {
        Err("a token has 8 to 200 letters, digits or characters out of -._~+/=".into())
    }
}

fn parse_best_of(text: &str) -> Result<u8, String> {
    let rounds = text.trim().parse().ok().filter(|&rounds| super::score::is_match_length(rounds));
    rounds.ok_or_else(|| "a match has an odd number of rounds from 1 to 99, so that it has a winner".into())
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1..=86_400).contains(seconds));
    seconds.map(Duration::from_secs).ok_or_else(|| "give whole seconds from 1 to 86400".into())
}

/// Runs every parser of flag text.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if let Ok(address) = parse_address(&text) {
        assert!(!address.host.is_empty());
    }
    let _ = (parse_token(&text), parse_best_of(&text), parse_seconds(&text), text.parse::<OpenHours>());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_type_them_and_default_to_loopback() {
        for (text, host, port) in [
            ("9000", "127.0.0.1", 9000),
            (":9000", "127.0.0.1", 9000),
            (" http://LocalHost:81/ ", "localhost", 81),
            ("0.0.0.0", "0.0.0.0", 8080),
            ("[::1]:0", "::1", 0),
            ("[::]", "::", 8080),
        ] {
            assert_eq!(parse_address(text), Ok(Address { host: host.into(), port }), "{text}");
        }
        for text in ["", "70000", "localhost:http", "::1", "a b:80", "https://localhost"] {
            assert!(parse_address(text).is_err(), "{text}");
        }
    }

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
