//! The computer's cameras, and which of them is meant.

use std::path::PathBuf;

use serde::Serialize;

use super::modes::{Mode, Wish};
use super::source::{Condition, Fault};
use roshambot_hands::access_remedy;

/// What a device node is good for. One webcam often has four nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Camera,
    /// The face-unlock camera of a laptop, which flickers.
    Infrared,
    /// Metadata, a codec, or formats that cannot be read.
    Other,
    /// It could not be opened.
    Forbidden,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Device {
    pub index: u32,
    pub name: String,
    /// Where it is plugged in. It stays the same when the index does not.
    pub bus: String,
    /// A path for `--camera` that survives replugging.
    pub stable_path: Option<PathBuf>,
    pub role: Role,
    pub modes: Vec<Mode>,
    /// Why its modes could not be listed, in the camera library's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Device {
    pub(super) fn new(index: u32, name: String, bus: String, modes: Vec<Mode>) -> Self {
        let role = if modes.is_empty() { Role::Other } else { Role::Camera };
        Self { index, name, bus, stable_path: None, role, modes, error: None }
    }

    /// The mode with the least delay.
    pub fn best_mode(&self) -> Option<Mode> {
        Wish::default().choose(&self.modes)
    }

    pub(super) fn label(&self) -> String {
        format!("camera {} ({})", self.index, self.name)
    }

    pub(super) fn mode_for(&self, wish: Wish) -> Result<Mode, Fault> {
        wish.choose(&self.modes).ok_or_else(|| {
            let problem = "has no mode of that size and format; `roshambot doctor` lists its modes";
            Fault::new(Condition::Failed, format!("{} {problem}", self.label()))
        })
    }

    fn is_monochrome(&self) -> bool {
        self.modes.iter().all(|mode| mode.format.is_grey())
    }
}

/// A monochrome node on the same plug as a colour one is its infrared twin. On its own, it is a fast camera.
pub(super) fn mark_infrared(devices: &mut [Device]) {
    let colour: Vec<String> =
        devices.iter().filter(|device| !device.is_monochrome()).map(|device| device.bus.clone()).collect();
    for device in devices.iter_mut().filter(|device| device.role == Role::Camera) {
        let named = device.name.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "IR");
        if device.is_monochrome() && (named || colour.contains(&device.bus)) {
            device.role = Role::Infrared;
        }
    }
}

/// Which of the computer's cameras.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    First,
    Index(u32),
    Path(PathBuf),
}

/// Picks a device. Once that has given a frame, it keeps to it, even under another index.
pub(super) struct Picker {
    choice: Choice,
    /// The device that was picked, and the plugs that the others had then.
    known: Option<(Device, Vec<String>)>,
    /// The same, for a pick that has yet to give a frame.
    untried: Option<(Device, Vec<String>)>,
    /// The picks that gave none, the latest last.
    barren: Vec<Device>,
}

impl Picker {
    pub fn new(choice: Choice) -> Self {
        Self { choice, known: None, untried: None, barren: Vec::new() }
    }

    /// Notes that the last pick is a working camera.
    pub fn keep(&mut self) {
        self.known = self.known.take().or(self.untried.take());
    }

    pub fn pick(&mut self, devices: &[Device]) -> Result<Device, Fault> {
        let Some((known, other_buses)) = &self.known else {
            if let Some((last, _)) = self.untried.take() {
                self.barren.retain(|device| *device != last);
                self.barren.push(last);
            }
            let device = self.first_pick(devices)?;
            let others = devices.iter().map(|other| other.bus.clone()).filter(|bus| *bus != device.bus);
            self.untried = Some((device.clone(), others.collect()));
            return Ok(device.clone());
        };
        // It may have moved to another plug, but a twin that was there all along looks elsewhere.
        let candidates = devices.iter().filter(|device| {
            (&device.name, &device.role) == (&known.name, &known.role) && !other_buses.contains(&device.bus)
        });
        let device = candidates.min_by_key(|device| (device.bus != known.bus, device.index != known.index));
        device.cloned().ok_or_else(|| unplugged(&known.label()))
    }

    fn first_pick<'a>(&self, devices: &'a [Device]) -> Result<&'a Device, Fault> {
        let waiting = |message: String| Fault::new(Condition::Waiting, message);
        let with_role = |role| devices.iter().filter(move |device| device.role == role);
        let cameras: Vec<String> = with_role(Role::Camera).map(Device::label).collect();
        let remedy = match cameras.as_slice() {
            // There, nokhwa lists no mode whose rate is a fraction, such as 29.97.
            [] if cfg!(windows) => "plug in a camera, or try --camera-backend opencv".to_owned(),
            [] => "plug in a camera".to_owned(),
            _ => format!("use {}", cameras.join(" or ")),
        };
        let at = |index| devices.iter().find(|device| device.index == index);
        let device = match &self.choice {
            Choice::First => [Role::Camera, Role::Forbidden, Role::Infrared]
                .into_iter()
                .find_map(|role| {
                    with_role(role)
                        .min_by_key(|device| self.barren.iter().position(|barren| barren == *device))
                })
                .ok_or_else(|| waiting(format!("no camera was found; {remedy}")))?,
            Choice::Index(index) => {
                at(*index).ok_or_else(|| waiting(format!("camera {index} was not found; {remedy}")))?
            }
            Choice::Path(path) => {
                let name = path.display();
                let node =
                    path.canonicalize().map_err(|_| waiting(format!("{name} was not found; {remedy}")))?;
                node_index(&node)
                    .and_then(at)
                    .ok_or_else(|| waiting(format!("{name} is no camera; {remedy}")))?
            }
        };
        match device.role {
            Role::Camera | Role::Infrared => Ok(device),
            Role::Other => {
                let cause = device.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
                Err(waiting(format!(
                    "{} gives no pictures that can be read{cause}; {remedy}",
                    device.label()
                )))
            }
            // Just after it is plugged in, a camera is forbidden until udev has seen to it.
            Role::Forbidden => Err(waiting(format!(
                "{} may not be opened; {}",
                device.label(),
                access_remedy(format!("/dev/video{}", device.index).as_ref())
            ))),
        }
    }
}

/// The N of /dev/videoN.
pub(super) fn node_index(node: &std::path::Path) -> Option<u32> {
    node.file_name()?.to_str()?.strip_prefix("video")?.parse().ok()
}

pub(super) fn unplugged(label: &str) -> Fault {
    Fault::new(Condition::Unplugged, format!("{label} was unplugged; check its cable"))
}

pub(super) fn busy(label: &str) -> Fault {
    Fault::new(Condition::Busy, format!("{label} is busy: another program holds it; close that program"))
}
