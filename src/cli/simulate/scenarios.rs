//! The flags that say which clips are rendered, and with what.

use std::path::PathBuf;

use clap::ValueEnum;
use roshambot_render::{Kind, Optics, Party, Venue};

use crate::cli::options::frame_rate;
use crate::simulation::{Cast, PropRoom, Scenario};

#[derive(clap::Args)]
pub(super) struct ScenarioArgs {
    /// How many clips to render at each frame rate
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    clips: u32,
    /// The first clip's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The kinds of script, with commas between; they take turns, three clips at a time [default: all]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Frame rates, with commas between
    #[arg(long, value_delimiter = ',', default_value = "120", value_parser = frame_rate)]
    fps: Vec<f64>,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "320x240", value_parser = picture_size)]
    size: (usize, usize),
}

impl ScenarioArgs {
    /// The clips of each frame rate. With `parties`, they are rounds for the referee.
    pub fn by_rate(&self, parties: &[Party]) -> Vec<Vec<Scenario>> {
        let kinds = if self.kind.is_empty() { Kind::value_variants() } else { &self.kind };
        let cast = |number: usize| match parties {
            // Three seeds in a row have the three shapes, so each kind gets three at a time.
            [] => Cast::Kind(kinds[number / 3 % kinds.len()]),
            parties => Cast::Party(parties[number % parties.len()]),
        };
        let clip = |number: u32, fps| Scenario {
            cast: cast(number as usize),
            seed: self.seed.wrapping_add(number.into()),
            optics: Optics::new(self.size.0, self.size.1, fps),
        };
        self.fps.iter().map(|&fps| (0..self.clips).map(|number| clip(number, fps)).collect()).collect()
    }
}

#[derive(clap::Args)]
pub(super) struct PropArgs {
    /// Put most clips in front of a JPEG photo from this folder
    #[arg(long, value_name = "DIR")]
    backdrops: Option<PathBuf>,
    /// Give most people the face and complexion of a JPEG photo from this folder; a face should fill each
    #[arg(long, value_name = "DIR")]
    faces: Option<PathBuf>,
    /// Give most people this rigged right hand, with WebXR's joint names
    #[arg(long, value_name = "FILE.glb")]
    mesh: Option<PathBuf>,
    /// Film everyone at the booth with this number: one room in coloured light, gloves, and a low, tilted camera
    #[arg(long, value_name = "N", conflicts_with_all = ["backdrops", "faces"])]
    venue: Option<u64>,
}

impl PropArgs {
    pub fn open(&self) -> anyhow::Result<PropRoom> {
        PropRoom::open(
            self.backdrops.as_deref(),
            self.faces.as_deref(),
            self.mesh.as_deref(),
            self.venue.map(Venue::new),
        )
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        [&self.backdrops, &self.faces, &self.mesh].into_iter().flatten().cloned().collect()
    }
}

fn picture_size(text: &str) -> Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=4096).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    size.ok_or_else(|| "give a size such as 320x240, with sides from 64 to 4096".into())
}
