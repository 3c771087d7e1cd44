//! The networks that a pipeline runs. Each is wired at load to the inputs and outputs that its stage uses.
//!
//! A file's metadata, written by models/trainer/export.py:
//!
//! | `roshambot.` | holds |
//! |---|---|
//! | `role`, `version` | `finder`, `reader` or `forecaster`; and 3. Versions 1 and 2 have only these two. |
//! | `inputs`, `outputs` | The name of each channel, with commas between. `ports.rs` says what they mean. |
//! | `id` | A digest of the weights. |
//! | `trained_with` | In a forecaster, each [`Models::detector_id`] whose tracks it learned from. |

mod ports;

use std::sync::Arc;

pub(crate) use self::ports::MEMORY;
use self::ports::Ports;
pub use self::ports::Role;
use crate::network::{Graph, Network, NetworkError, Runner};

const VERSION: &str = "3";

/// Why a file cannot serve in a role.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Network(#[from] NetworkError),
    #[error("it is not a roshambot {0}; make one with models/train")]
    Foreign(&'static str),
    #[error("its format version is {0}, which this roshambot does not read; update roshambot")]
    Version(String),
    #[error("it takes the input {0:?}, which this roshambot does not have; update roshambot")]
    Input(String),
    #[error("its inputs or outputs are not a {0}'s; export it again with models/train")]
    Misshapen(&'static str),
}

impl Role {
    fn ports_in(self, graph: &Graph) -> Result<Ports, ModelError> {
        if graph.metadata("roshambot.role") != Some(self.name()) {
            return Err(ModelError::Foreign(self.name()));
        }
        let names = |key| graph.metadata(key).unwrap_or_default();
        match graph.metadata("roshambot.version").unwrap_or("missing") {
            VERSION => Ok(Ports::named(names("roshambot.inputs"), names("roshambot.outputs"))),
            version => Ports::implied(self, version).ok_or_else(|| ModelError::Version(version.into())),
        }
    }

    fn load(self, onnx: &[u8]) -> Result<Arc<Network>, ModelError> {
        let graph = Graph::read(onnx)?;
        let misshapen = || ModelError::Misshapen(self.name());
        let own = self.ports_in(&graph)?;
        let wanted = Ports::of(self);
        if graph.channels() != [own.inputs.len(), own.outputs.len()] {
            return Err(misshapen());
        }
        if let Some(unknown) = own.inputs.iter().find(|name| wanted.input(name).is_none()) {
            return Err(ModelError::Input(unknown.clone()));
        }
        let inputs: Vec<_> = wanted.inputs.iter().map(|name| own.input(name)).collect();
        let outputs: Option<Vec<_>> = wanted.outputs.iter().map(|name| own.output(name)).collect();
        let wired = outputs.and_then(|outputs| graph.rewired(&inputs, &outputs));
        let network = Arc::new(Network::new(wired.ok_or_else(misshapen)?)?);
        // The side of a square input, and that of the output which it must give.
        let (side, cells) = [(64, 8), (64, 1), (1, 1)][self as usize];
        let fits = Runner::new(network.clone(), side, side)?.run().shape()[..2] == [cells; 2];
        fits.then_some(network).ok_or_else(misshapen)
    }
}

/// A network for each [`Role`]. Cheap to clone.
#[derive(Clone)]
pub struct Models {
    pub(crate) finder: Arc<Network>,
    pub(crate) reader: Arc<Network>,
    pub(crate) forecaster: Arc<Network>,
}

impl Models {
    /// Loads the ONNX file that `onnx` gives for each role. An error says which one is at fault.
    pub fn from_onnx<'a>(onnx: impl Fn(Role) -> &'a [u8]) -> Result<Self, (Role, ModelError)> {
        let load = |role: Role| role.load(onnx(role)).map_err(|error| (role, error));
        Ok(Self {
            finder: load(Role::Finder)?,
            reader: load(Role::Reader)?,
            forecaster: load(Role::Forecaster)?,
        })
    }

    /// The ids of the finder and the reader, joined by a plus, if their files have them.
    pub fn detector_id(&self) -> Option<String> {
        let [finder, reader] = [&self.finder, &self.reader].map(|network| network.metadata("roshambot.id"));
        Some(format!("{}+{}", finder?, reader?))
    }

    /// Whether the forecaster learned from the tracks of this finder and reader, if their files say.
    pub fn were_trained_together(&self) -> Option<bool> {
        let detector = self.detector_id()?;
        let taught_by = self.forecaster.metadata("roshambot.trained_with")?;
        Some(taught_by.split(',').any(|id| id == detector))
    }
}
