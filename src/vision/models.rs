//! Loads the two networks, and checks that they are what the finder and the reader expect.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{finder, reader};
use crate::network::{MAX_FILE_BYTES, Network, Runner};

/// The meaning of inputs and outputs, as written by models/trainer/export.py.
const FORMAT_VERSION: &str = "1";

struct Role {
    name: &'static str,
    built_in: &'static [u8],
    /// Channels in, and the shape that a square of the reader's side must give.
    shapes: (usize, [usize; 3]),
}

const FINDER: Role = Role {
    name: "finder",
    built_in: include_bytes!("../../models/finder.onnx"),
    shapes: (2, [reader::SIDE / finder::CELL, reader::SIDE / finder::CELL, finder::OUTPUTS]),
};
const READER: Role = Role {
    name: "reader",
    built_in: include_bytes!("../../models/reader.onnx"),
    shapes: (1, [1, 1, reader::OUTPUTS]),
};

/// The finder and the reader. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Models {
    pub(super) finder: Arc<Network>,
    pub(super) reader: Arc<Network>,
}

impl Models {
    /// The networks in `folder` (`finder.onnx`, `reader.onnx`), or those built into the binary.
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        Ok(Self { finder: FINDER.load(folder)?, reader: READER.load(folder)? })
    }
}

impl Role {
    fn load(&self, folder: Option<&Path>) -> Result<Arc<Network>> {
        let Some(folder) = folder else { return self.check(self.built_in) };
        let path = folder.join(self.name).with_extension("onnx");
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| {
                format!(
                    "cannot read {}; --model names a folder with finder.onnx and reader.onnx",
                    path.display()
                )
            })?;
        self.check(&bytes).with_context(|| format!("cannot use {}", path.display()))
    }

    fn check(&self, bytes: &[u8]) -> Result<Arc<Network>> {
        let (network, name) = (Arc::new(Network::from_onnx(bytes)?), self.name);
        let is_ours = network.metadata("roshambot.role") == Some(name);
        ensure!(is_ours, "it is not a roshambot {name}; make one with models/train");
        let version = network.metadata("roshambot.version").unwrap_or("missing");
        ensure!(
            version == FORMAT_VERSION,
            "its format version is {version} and this roshambot reads {FORMAT_VERSION}; update roshambot"
        );
        let mut trial = Runner::new(network.clone(), reader::SIDE, reader::SIDE)?;
        let fits = network.input_channels() == self.shapes.0 && trial.run().shape() == self.shapes.1;
        ensure!(fits, "its inputs or outputs are not a {name}'s; export it again with models/train");
        Ok(network)
    }
}
