//! Flags that several subcommands share. Each group is a `#[command(flatten)]` field.

use std::path::PathBuf;

use crate::game::rules::Mode;
use crate::hand::HandSpec;
use crate::picture::Rect;
use crate::pipeline::Tuning;
use crate::settings::Settings;
use crate::vision::Models;

#[derive(clap::Args)]
pub struct ModelOptions {
    /// Use finder.onnx and reader.onnx from this folder instead of the built-in networks
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
}

impl ModelOptions {
    pub fn load(&self) -> anyhow::Result<Models> {
        Models::load(self.model.as_deref())
    }
}

#[derive(clap::Args)]
pub struct SettingsOptions {
    /// The settings file [default: ./roshambot.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
}

impl SettingsOptions {
    pub fn load(&self) -> anyhow::Result<Settings> {
        Settings::load(self.settings.as_deref())
    }
}

/// Give `hand` to `Settings::choose_hand`.
#[derive(clap::Args)]
pub struct HandOptions {
    /// The robot hand: sim, native, dextra, maestro, firmata, lsc, amazinghand, leap or inspire, and
    /// its serial port [default: sim]
    #[arg(long, value_name = "KIND[:PORT]")]
    pub hand: Option<HandSpec>,
}

#[derive(clap::Args)]
pub struct TuningOptions {
    /// How the robot plays [default: throw]
    #[arg(long, ignore_case = true)]
    pub mode: Option<Mode>,
    /// From 0 (commit as early as possible) to 1 (commit only when sure) [default: 0.5]
    #[arg(long, value_name = "0..1", value_parser = share)]
    pub certainty: Option<f32>,
    /// Where hands count, in shares of the picture; 0.5,0,1,1 is the right half
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = play_area)]
    pub play_area: Option<Rect>,
    /// The stroke on which players usually throw [default: 3]
    #[arg(long, value_name = "2..6", value_parser = clap::value_parser!(u8).range(2..=6))]
    pub strokes: Option<u8>,
}

impl TuningOptions {
    /// `stored`, with the flags that were given in place of its values.
    pub fn over(&self, stored: Tuning) -> Tuning {
        Tuning {
            mode: self.mode.unwrap_or(stored.mode),
            certainty: self.certainty.unwrap_or(stored.certainty),
            play_area: self.play_area.unwrap_or(stored.play_area),
            strokes: self.strokes.unwrap_or(stored.strokes),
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
    /// The networks, and the settings with the flags applied.
    pub fn load(&self) -> anyhow::Result<(Models, Settings)> {
        let mut settings = self.settings.load()?;
        settings.hand = settings.choose_hand(self.hand.hand.clone());
        settings.tuning = self.tuning.over(settings.tuning);
        Ok((self.model.load()?, settings))
    }
}

/// A number from 0 to 1.
fn share(text: &str) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or_else(|| format!("`{}` is not a number from 0 to 1", text.trim()))
}

fn play_area(text: &str) -> Result<Rect, String> {
    match text.split(',').map(share).collect::<Result<Vec<_>, _>>()?[..] {
        [x0, y0, x1, y1] if x0 < x1 && y0 < y1 => Ok(Rect { x0, y0, x1, y1 }),
        [_, _, _, _] => Err("LEFT must be less than RIGHT, and TOP less than BOTTOM".into()),
        _ => Err("give four numbers with commas between, such as 0.5,0,1,1".into()),
    }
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
    fn a_play_area_is_four_ordered_shares() {
        assert_eq!(play_area("0.5, 0, 1,1"), Ok(Rect { x0: 0.5, y0: 0.0, x1: 1.0, y1: 1.0 }));
        for (text, named) in
            [("0,0,1", "four"), ("1,0,0,1", "less than"), ("0,0,640,480", "`640`"), ("0,0,1,NaN", "`NaN`")]
        {
            assert!(play_area(text).unwrap_err().contains(named), "{text}");
        }
    }
}
