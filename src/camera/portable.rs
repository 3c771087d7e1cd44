//! Cameras through nokhwa: AVFoundation on macOS, Media Foundation on Windows, and V4L2 on request.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use nokhwa::NokhwaError;
use nokhwa::utils::{
    CameraFormat, CameraIndex, FrameFormat, RequestedFormat, RequestedFormatType, Resolution,
};

use super::devices::{Device, busy, unplugged};
use super::modes::{Mode, PixelFormat, Wish};
use super::pixels::Pixels;
use super::source::{Condition, Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::{Buffer, Lender};

const FORMATS: [(FrameFormat, PixelFormat); 6] = [
    (FrameFormat::GRAY, PixelFormat::Grey),
    (FrameFormat::NV12, PixelFormat::Nv12),
    (FrameFormat::YUYV, PixelFormat::Yuyv),
    (FrameFormat::RAWRGB, PixelFormat::Rgb),
    (FrameFormat::RAWBGR, PixelFormat::Bgr),
    (FrameFormat::MJPEG, PixelFormat::Mjpeg),
];

fn mode_of(native: CameraFormat) -> Option<Mode> {
    let &(_, format) = FORMATS.iter().find(|(known, _)| *known == native.format())?;
    Some(Mode { format, width: native.width(), height: native.height(), fps: native.frame_rate().into() })
}

fn connect(index: u32, request: RequestedFormatType) -> Result<nokhwa::Camera, NokhwaError> {
    let readable = FORMATS.map(|(native, _)| native);
    nokhwa::Camera::new(CameraIndex::Index(index), RequestedFormat::with_formats(request, &readable))
}

fn native_modes(index: u32) -> Result<Vec<CameraFormat>, NokhwaError> {
    // With no wish, macOS is asked for the lowest rate of a range, which it refuses.
    let mut camera = connect(index, RequestedFormatType::AbsoluteHighestFrameRate)?;
    let listed = camera.compatible_camera_formats()?;
    if !cfg!(target_os = "macos") {
        return Ok(listed);
    }
    let formats = camera.compatible_fourcc()?;
    let absent = FORMATS.into_iter().map(|(format, _)| format).find(|format| !formats.contains(format));
    let all =
        absent.map(|format| camera.compatible_list_by_resolution(format)).transpose()?.unwrap_or_default();
    let all: Vec<_> =
        all.iter().flat_map(|(&size, rates)| rates.iter().map(move |&fps| (size, fps))).collect();
    Ok(uninverted(listed, &formats, &all))
}

/// On macOS nokhwa lists each format with the modes of the others. A format that the camera lacks thus gets `all`
/// of them, and a format's own are those that it was not listed with.
fn uninverted(
    mut listed: Vec<CameraFormat>,
    formats: &[FrameFormat],
    all: &[(Resolution, u32)],
) -> Vec<CameraFormat> {
    if all.is_empty() {
        return listed;
    }
    let modes = formats
        .iter()
        .flat_map(|&format| all.iter().map(move |&(size, fps)| CameraFormat::new(size, format, fps)));
    let mut strike = |mode| listed.iter().position(|other| *other == mode).map(|at| listed.swap_remove(at));
    modes.filter(|&mode| strike(mode).is_none()).collect()
}

/// On Windows nokhwa reports the denominator of the rate, which is 1 for every mode that it lists.
fn granted(asked: Mode, reported: CameraFormat) -> Mode {
    mode_of(reported)
        .map_or(asked, |mode| if reported.frame_rate() == 1 { Mode { fps: asked.fps, ..mode } } else { mode })
}

/// Linux has a better list of its own, but compiles this one too so that it is checked.
#[cfg_attr(target_os = "linux", expect(dead_code))]
pub(super) fn list() -> Result<Vec<Device>, Fault> {
    // On macOS this asks the user for the camera. Until they agree, no camera opens and it is tried again.
    nokhwa::nokhwa_initialize(|_| ());
    let found = nokhwa::query(nokhwa::utils::ApiBackend::Auto).map_err(|error| {
        let message = format!("the cameras cannot be listed: {error}; check that this program may use them");
        Fault::new(Condition::Waiting, message)
    })?;
    let mut devices = Vec::new();
    for about in found {
        let Ok(index) = about.index().as_index() else { continue };
        let natives = native_modes(index);
        let error = natives.as_ref().err().map(NokhwaError::to_string);
        let modes = natives.unwrap_or_default().into_iter().filter_map(mode_of).collect();
        devices.push(Device { error, ..Device::new(index, about.human_name(), about.misc(), modes) });
    }
    devices.sort_by_key(|device| device.index);
    super::devices::mark_infrared(&mut devices);
    Ok(devices)
}

pub(super) struct Camera {
    camera: nokhwa::Camera,
    description: Description,
    pixels: Pixels,
}

impl Camera {
    pub fn open(device: &Device, wish: Wish) -> Result<Self, Fault> {
        let label = device.label();
        let refused = |error: NokhwaError| match error.to_string() {
            text if text.contains("busy") || text.contains("Already in use") => busy(&label),
            text => Fault::new(Condition::Waiting, format!("{label} cannot be opened: {text}")),
        };
        // nokhwa knows fewer modes than the device may have been listed with.
        let natives = native_modes(device.index).map_err(refused)?;
        let modes = natives.iter().copied().filter_map(mode_of).collect();
        let mode = Device { modes, ..device.clone() }.mode_for(wish)?;
        let native = natives.into_iter().find(|&native| mode_of(native) == Some(mode)).unwrap_or_default();
        let mut camera = connect(device.index, RequestedFormatType::Exact(native)).map_err(refused)?;
        camera.open_stream().map_err(refused)?;
        let granted = granted(mode, camera.camera_format());
        let width = granted.width as usize;
        let height = granted.height as usize;
        let description = Description {
            name: label,
            backend: "nokhwa",
            format: granted.format.to_string(),
            width,
            height,
            requested_fps: Some(wish.fps.unwrap_or(mode.fps)),
            granted_fps: Some(granted.fps),
            reconnects: true,
            ..Description::default()
        };
        Ok(Self { camera, description, pixels: Pixels::new(granted.format, width, height, 0) })
    }
}

impl Source for Camera {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let frame = self.camera.frame().map_err(|_| unplugged(&self.description.name))?;
        let mut shot = Shot::now();
        // nokhwa gives the driver's stamp on the wall clock.
        let age = |stamp: Duration| SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_sub(stamp);
        if let Some(captured) =
            frame.capture_timestamp().and_then(|stamp| shot.captured.checked_sub(age(stamp)?))
        {
            shot.captured = captured;
            shot.driver_stamped = true;
        }
        if let Some(layout) = self.pixels.in_place(frame.buffer()) {
            buffer.lend(Arc::new(frame), 0, layout);
        } else if self.pixels.convert(frame.buffer(), buffer).is_none() {
            return Ok(Grab::Nothing);
        }
        Ok(Grab::Frame(shot))
    }
}

/// nokhwa gives each frame memory of its own, which need not be copied again.
impl Lender for nokhwa::Buffer {
    fn bytes(&self, _slot: usize) -> &[u8] {
        self.buffer()
    }
}

#[cfg(test)]
mod tests {
    use FrameFormat::{MJPEG, YUYV};

    use super::*;

    fn vga(format: FrameFormat, fps: u32) -> CameraFormat {
        CameraFormat::new_from(640, 480, format, fps)
    }

    #[test]
    fn each_format_gets_its_own_modes_back_from_the_inverted_list() {
        let all = [30, 30, 120].map(|fps| (Resolution::new(640, 480), fps));
        let inverted = vec![vga(YUYV, 30), vga(YUYV, 120), vga(MJPEG, 30)];
        assert_eq!(
            uninverted(inverted, &[YUYV, MJPEG], &all),
            [vga(YUYV, 30), vga(MJPEG, 30), vga(MJPEG, 120)]
        );
        assert_eq!(uninverted(Vec::new(), &[YUYV], &all[..1]), [vga(YUYV, 30)]);
    }

    #[test]
    fn a_denominator_is_not_taken_for_the_rate() {
        let asked = mode_of(vga(YUYV, 60)).unwrap();
        assert_eq!([1, 30].map(|fps| granted(asked, vga(YUYV, fps)).fps), [60.0, 30.0]);
    }
}
