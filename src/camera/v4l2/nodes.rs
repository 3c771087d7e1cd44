//! The /dev/video nodes, and what each can do.

use std::io;
use std::path::{Path, PathBuf};

use v4l::capability::Flags;
use v4l::device::Handle;
use v4l::frameinterval::FrameIntervalEnum;
use v4l::framesize::FrameSizeEnum;
use v4l::v4l_sys::{v4l2_capability, v4l2_fmtdesc, v4l2_format};
use v4l::v4l2::vidioc;
use v4l::video::Capture;
use v4l::{FourCC, Fraction};

use super::ioctl::{CAPTURE, ioctl};
use crate::camera::devices::{Device, Role, mark_infrared, node_index};
use crate::camera::modes::{Mode, PixelFormat};
use crate::footage::frames::DEFAULT_FPS;

/// What is tried where a driver offers a range and not a list.
const USUAL_SIZES: [(u32, u32); 5] = [(320, 240), (640, 480), (800, 600), (1280, 720), (1920, 1080)];
const USUAL_RATES: [f64; 5] = [30.0, 60.0, 120.0, 240.0, 500.0];

pub(super) fn pixel_format(code: u32) -> Option<PixelFormat> {
    <PixelFormat as clap::ValueEnum>::value_variants().iter().copied().find(|&format| format.fourcc() == code)
}

pub(super) fn rate(interval: Fraction) -> Option<f64> {
    let rate = f64::from(interval.denominator) / f64::from(interval.numerator);
    rate.is_normal().then_some(rate)
}

pub(super) fn open(index: u32) -> io::Result<v4l::Device> {
    v4l::Device::new(index as usize)
}

/// Every node, in the order of their numbers.
pub(crate) fn list() -> Vec<Device> {
    let mut indexes: Vec<u32> = entries("/dev").filter_map(|node| node_index(&node)).collect();
    indexes.sort_unstable();
    let mut devices: Vec<Device> = indexes.into_iter().filter_map(describe).collect();
    mark_infrared(&mut devices);
    for link in entries("/dev/v4l/by-path").chain(entries("/dev/v4l/by-id")) {
        let index = link.canonicalize().ok().and_then(|node| node_index(&node));
        if let Some(device) = devices.iter_mut().find(|device| Some(device.index) == index) {
            device.stable_path = Some(link);
        }
    }
    devices
}

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    Path::new(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn describe(index: u32) -> Option<Device> {
    let node = match open(index) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            let name = std::fs::read_to_string(format!("/sys/class/video4linux/video{index}/name"));
            let name = name.unwrap_or_default().trim().to_owned();
            return Some(Device {
                role: Role::Forbidden,
                ..Device::new(index, name, String::new(), Vec::new())
            });
        }
        node => node.ok()?,
    };
    let about = capability(&node.handle()).ok()?;
    let modes = if is_camera(about.device_caps, &text(&about.driver)) { modes(&node) } else { Vec::new() };
    Some(Device::new(index, text(&about.card), text(&about.bus_info), modes))
}

fn capability(handle: &Handle) -> io::Result<v4l2_capability> {
    // SAFETY: QUERYCAP takes a `v4l2_capability`.
    unsafe { ioctl(handle, vidioc::VIDIOC_QUERYCAP, |_| ()) }
}

pub(super) fn driver(handle: &Handle) -> io::Result<String> {
    Ok(text(&capability(handle)?.driver))
}

fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).split('\0').next().unwrap_or_default().to_owned()
}

/// A Raspberry Pi has two kinds of node that capture and stream, and still give no frame when asked.
fn is_camera(capabilities: u32, driver: &str) -> bool {
    /// The node streams only once its media graph has been set up.
    const IO_MC: u32 = 0x2000_0000;
    let needed = (Flags::VIDEO_CAPTURE | Flags::STREAMING).bits();
    // The image processor only returns the frames that it is fed.
    capabilities & (needed | IO_MC) == needed && !driver.starts_with("bcm2835-isp")
}

fn modes(node: &v4l::Device) -> Vec<Mode> {
    let handle = node.handle();
    // SAFETY: ENUM_FMT takes a `v4l2_fmtdesc`.
    let nth_format = |index| unsafe {
        ioctl(&handle, vidioc::VIDIOC_ENUM_FMT, |entry: &mut v4l2_fmtdesc| {
            entry.index = index;
            entry.type_ = CAPTURE;
        })
    };
    let formats = (0..256).map_while(|index| nth_format(index).ok());
    let mut modes = Vec::new();
    for format in formats.filter_map(|entry| pixel_format(entry.pixelformat)) {
        let code = FourCC::from(format.fourcc());
        for (width, height) in sizes(node, code) {
            modes.extend(rates(node, code, width, height).into_iter().map(|fps| Mode {
                format,
                width,
                height,
                fps,
            }));
        }
    }
    modes
}

fn sizes(node: &v4l::Device, code: FourCC) -> Vec<(u32, u32)> {
    let mut sizes = Vec::new();
    for entry in node.enum_framesizes(code).unwrap_or_default() {
        match entry.size {
            FrameSizeEnum::Discrete(size) => sizes.push((size.width, size.height)),
            FrameSizeEnum::Stepwise(range) => {
                let widths = range.min_width..=range.max_width;
                let heights = range.min_height..=range.max_height;
                let all = USUAL_SIZES.into_iter().chain([(range.max_width, range.max_height)]);
                sizes
                    .extend(all.filter(|(width, height)| widths.contains(width) && heights.contains(height)));
            }
        }
    }
    if sizes.is_empty() {
        // SAFETY: G_FMT takes a `v4l2_format`, whose `pix` is the member for this buffer type.
        sizes.extend(unsafe {
            let now =
                ioctl(&node.handle(), vidioc::VIDIOC_G_FMT, |now: &mut v4l2_format| now.type_ = CAPTURE);
            now.map(|now| (now.fmt.pix.width, now.fmt.pix.height))
        });
    }
    sizes.dedup();
    sizes
}

fn rates(node: &v4l::Device, code: FourCC, width: u32, height: u32) -> Vec<f64> {
    let mut rates = Vec::new();
    for entry in node.enum_frameintervals(code, width, height).unwrap_or_default() {
        match entry.interval {
            FrameIntervalEnum::Discrete(interval) => rates.extend(rate(interval)),
            FrameIntervalEnum::Stepwise(range) => {
                let Some((fastest, slowest)) = rate(range.min).zip(rate(range.max)) else { continue };
                rates.extend(USUAL_RATES.into_iter().filter(|fps| (slowest..fastest).contains(fps)));
                rates.push(fastest);
            }
        }
    }
    if rates.is_empty() {
        rates.push(DEFAULT_FPS);
    }
    rates
}

#[test]
fn the_nodes_of_a_raspberry_pi_that_give_no_frames_are_no_cameras() {
    let nodes = [
        (0x0420_0001, "uvcvideo"),
        (0x2520_0001, "unicam"),
        (0x0420_0001, "bcm2835-isp"),
        (0x04A0_0000, "uvcvideo"),
    ];
    assert_eq!(
        nodes.map(|(capabilities, driver)| is_camera(capabilities, driver)),
        [true, false, false, false]
    );
}
