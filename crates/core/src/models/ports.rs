//! The inputs and outputs of each network, by name, in the order that the stages use.
//!
//! - A **picture** is `luma`, less its mean, divided by its spread plus 4 levels; its `change`, which is twice
//!   the difference from the same place in an earlier frame, on the same scale; and `cb` and `cr` at half the
//!   size each way, less 128, times 8 over the mean luma plus 32. All are clamped to ±4, and are 0 outside the
//!   frame. A photo has no change, and a monochrome picture no chroma.
//! - The **reader** takes a picture of 64x64. It gives five scores; the hand's box, as 4 times its `x` and `y`
//!   offset in crop sides and twice the log of its `size` over two thirds of a side; how straight four fingers
//!   are; and the crop that would hold the hand with its fingers open, likewise but over a whole side.
//! - The **finder** takes a picture of any size. For each 8x8 cell it gives a `score`, `x` and `y` offsets in
//!   hand sizes, and the log of the `size` over 32 pixels.
//! - The **forecaster** takes one pixel: the features of `forecaster/features.rs`, and its memory. It gives
//!   scores for throwing each shape or `nothing`; a `wind_up`'s score; its `strokes`; the time to the `landing`,
//!   in 200 ms; how much sooner than in 800 ms the `next_stroke` lands, likewise; and for each number of its memory, a
//!   `gate` and the `target` that it moves towards.

/// The numbers that the forecaster carries from one step to the next.
pub(crate) const MEMORY: usize = 64;

const PICTURE: &str = "luma,change,cb,cr";
const READING: &str =
    "rock,paper,scissors,other,none,x,y,size,index,middle,ring,little,crop_x,crop_y,crop_size";
const PROPOSAL: &str = "score,x,y,size";
const FEATURES: &str = "elapsed,unseen,stir,others,strokes_hint,lead_in,seen,new,heading_x,heading_y,speed,side_x,\
    side_y,strayed,outwards,growth,swelling,size,margin,rock,paper,scissors,other,none,faint_paper,faint_scissors,\
    index,middle,ring,little,score,movement,near_x,near_y,near_open,near_pace";
const FORECAST: &str = "rock,paper,scissors,nothing,wind_up,strokes,landing,next_stroke";

/// What a network is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Finder,
    Reader,
    Forecaster,
}

impl Role {
    /// Also the stem of its file's name.
    pub const fn name(self) -> &'static str {
        ["finder", "reader", "forecaster"][self as usize]
    }
}

pub(super) struct Ports {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Ports {
    /// From names with commas between.
    pub fn named(inputs: &str, outputs: &str) -> Self {
        let [inputs, outputs] = [inputs, outputs].map(|names| names.split(',').map(str::to_owned).collect());
        Self { inputs, outputs }
    }

    /// Those that the stages use.
    pub fn of(role: Role) -> Self {
        Self::first(role, usize::MAX, usize::MAX)
    }

    /// Those of a file whose version named none.
    pub fn implied(role: Role, version: &str) -> Option<Self> {
        let (inputs, outputs) = match (role, version) {
            (Role::Finder, "1" | "2") => (2, 4),
            (Role::Reader, "1") => (1, 12),
            (Role::Reader, "2") => (2, 12),
            (Role::Forecaster, "2") => (32, 7),
            _ => return None,
        };
        Some(Self::first(role, inputs, outputs))
    }

    /// So many of a role's inputs and outputs, and any memory.
    fn first(role: Role, inputs: usize, outputs: usize) -> Self {
        let mut ports = match role {
            Role::Finder => Self::named(PICTURE, PROPOSAL),
            Role::Reader => Self::named(PICTURE, READING),
            Role::Forecaster => Self::named(FEATURES, FORECAST),
        };
        ports.inputs.truncate(inputs);
        ports.outputs.truncate(outputs);
        if role == Role::Forecaster {
            let numbered = |name: &'static str| (0..MEMORY).map(move |at| format!("{name}{at}"));
            ports.inputs.extend(numbered("memory"));
            ports.outputs.extend(numbered("gate").chain(numbered("target")));
        }
        ports
    }

    /// Where this has an input. A network need not take every one.
    pub fn input(&self, name: &str) -> Option<usize> {
        self.inputs.iter().position(|own| own == name)
    }

    /// Where this has an output, or `Some(None)` if it can be left at 0. A reader that gives no crop is cropped around
    /// its box, and a forecaster that gives no next stroke never sees one coming.
    pub fn output(&self, name: &str) -> Option<Option<usize>> {
        let place = |name| self.outputs.iter().position(|own| own == name);
        let place = place(name).or_else(|| place(name.strip_prefix("crop_")?));
        (place.is_some() || name == "next_stroke").then_some(place)
    }
}
