//! Flags that several subcommands share. Each group is a `#[command(flatten)]` field.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::settings::{Files, Settings};
use roshambot_core::geometry::FractionRect;
use roshambot_core::models::Models;
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;
use roshambot_hands::HandSpec;

#[derive(clap::Args)]
pub struct ModelOptions {
    /// Use finder.onnx, reader.onnx and, if it is there, forecaster.onnx from this folder instead of the built-in networks
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
}

impl ModelOptions {
    pub fn load(&self) -> anyhow::Result<Models> {
        crate::models::load(self.model.as_deref())
    }
}

#[derive(clap::Args)]
pub struct SettingsOptions {
    /// Settings to put over those in your configuration folder [default: ./roshambot.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
}

impl SettingsOptions {
    pub fn load(&self) -> anyhow::Result<Settings> {
        self.files().load().map(Settings::announced)
    }

    pub fn files(&self) -> Files {
        Files::find(self.settings.as_deref())
    }
}

/// Give `hand` to `Settings::choose_hand`.
#[derive(clap::Args)]
pub struct HandOptions {
    /// The robot hand: sim, native, dextra, maestro, firmata, lsc, amazinghand, leap, inspire or custom,
    /// and its serial port; custom also takes udp://HOST:PORT [default: sim]
    #[arg(long, value_name = "KIND[:PORT]")]
    pub hand: Option<HandSpec>,
}

#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    pub hand: HandOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

#[derive(clap::Args)]
pub struct TuningOptions {
    /// How the robot plays [default: throw]
    #[arg(long, ignore_case = true, value_parser = mode())]
    pub mode: Option<Mode>,
    /// From 0 (commit as early as possible) to 1 (commit only when sure) [default: 0.5]
    #[arg(long, value_name = "0..1", value_parser = certainty)]
    pub certainty: Option<f32>,
    #[command(flatten)]
    pub players: PlayerOptions,
}

/// Where and how people throw, which a referee needs to know as a robot does.
#[derive(clap::Args)]
pub struct PlayerOptions {
    /// Where hands count, in fractions of the picture; 0.5,0,1,1 is the right half
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = play_area)]
    pub play_area: Option<FractionRect>,
    /// The stroke on which players usually throw; other counts are answered too [default: 3]
    #[arg(long, value_name = "2..6", value_parser = strokes)]
    pub strokes: Option<u8>,
    /// Players first pump to a fist that they hold ("saisho wa guu"), which is no throw
    #[arg(long)]
    pub lead_in: bool,
}

impl TuningOptions {
    /// `stored`, with the flags that were given in place of its values.
    pub fn over(&self, stored: Tuning) -> Tuning {
        Tuning {
            mode: self.mode.unwrap_or(stored.mode),
            certainty: self.certainty.unwrap_or(stored.certainty),
            ..self.players.over(stored)
        }
    }
}

impl PlayerOptions {
    /// `stored`, with the flags that were given in place of its values.
    pub fn over(&self, stored: Tuning) -> Tuning {
        Tuning {
            play_area: self.play_area.unwrap_or(stored.play_area),
            strokes: self.strokes.unwrap_or(stored.strokes),
            lead_in: self.lead_in || stored.lead_in,
            ..stored
        }
    }
}

/// The flags of every subcommand that plays a game with a hand.
#[derive(clap::Args)]
pub struct GameOptions {
    #[command(flatten)]
    pub hand: HandOptions,
    #[command(flatten)]
    pub tuning: TuningOptions,
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

impl GameOptions {
    /// The files that a game from `source` reads, which no output may land on.
    pub fn inputs(&self, source: Option<&Path>) -> Vec<PathBuf> {
        let source =
            source.map(|source| if source == Path::new("-") { "/dev/stdin".into() } else { source.into() });
        self.settings.files().paths().chain(source).chain(self.model.model.clone()).collect()
    }

    /// The networks, and the settings with the flags applied.
    pub fn load(&self) -> anyhow::Result<(Models, Settings)> {
        let mut settings = self.settings.load()?;
        settings.hand = settings.choose_hand(self.hand.hand.clone());
        settings.tuning = self.tuning.over(settings.tuning);
        Ok((self.model.load()?, settings))
    }
}

fn number(text: &str) -> anyhow::Result<f32> {
    text.trim().parse().ok().with_context(|| format!("`{}` is not a number from 0 to 1", text.trim()))
}

fn certainty(text: &str) -> anyhow::Result<f32> {
    Ok(Tuning::default().with_certainty(number(text)?)?.certainty)
}

fn mode() -> impl TypedValueParser<Value = Mode> {
    let modes = [
        (Mode::Throw, "Wait through the wind-up and commit on the final stroke"),
        (Mode::React, "Answer whatever shape is shown, continuously"),
        (Mode::Fair, "Choose from past rounds alone, and watch the hand only to keep time and score"),
    ];
    PossibleValuesParser::new(modes.map(|(mode, help)| PossibleValue::new(mode.name()).help(help)))
        .try_map(|name| Mode::named(&name).ok_or("no such mode"))
}

fn play_area(text: &str) -> anyhow::Result<FractionRect> {
    let edges = text.split(',').map(number).collect::<anyhow::Result<Vec<_>>>()?.try_into().ok();
    let edges = edges.context("give four numbers with commas between, such as 0.5,0,1,1")?;
    Ok(Tuning::default().with_play_area(edges)?.play_area)
}

fn strokes(text: &str) -> anyhow::Result<u8> {
    let count = text.trim().parse().ok().context("give a whole number from 2 to 6")?;
    Ok(Tuning::default().with_strokes(count)?.strokes)
}

/// A value parser for a span of time.
pub fn milliseconds(text: &str) -> Result<f64, &'static str> {
    let millis = text.trim().parse().ok().filter(|millis| (0.0..f64::INFINITY).contains(millis));
    millis.ok_or("give a number of milliseconds, from 0 up")
}

/// A value parser for frames a second.
pub fn frame_rate(text: &str) -> Result<f64, String> {
    let rate = text.trim().parse().ok().filter(|rate| (1.0..=10_000.0).contains(rate));
    rate.ok_or_else(|| "give a frame rate from 1 to 10000".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_play_area_is_four_ordered_fractions() {
        assert_eq!(play_area("0.5, 0, 1,1").unwrap(), FractionRect::from_edges([0.5, 0.0, 1.0, 1.0]));
        for (text, named) in
            [("0,0,1", "four"), ("1,0,0,1", "in that order"), ("0,0,640,480", "640"), ("0,0,1,NaN", "NaN")]
        {
            assert!(play_area(text).unwrap_err().to_string().contains(named), "{text}");
        }
    }
}
