//! Cameras through nokhwa: AVFoundation on macOS, Media Foundation on Windows, and V4L2 on request.

use std::time::{Duration, SystemTime};

use nokhwa::NokhwaError;
use nokhwa::utils::{CameraFormat, CameraIndex, FrameFormat, RequestedFormat, RequestedFormatType};

use super::buffer::Buffer;
use super::devices::{Device, busy, unplugged};
use super::health::Condition;
use super::modes::{Mode, PixelFormat, Wish};
use super::pixels::Pixels;
use super::source::{Description, Fault, Grab, Shot, Source};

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
    connect(index, RequestedFormatType::None)?.compatible_camera_formats()
}

/// Linux has a better list of its own, but compiles this one too so that it is checked.
#[cfg_attr(target_os = "linux", expect(dead_code))]
pub(super) fn list() -> Vec<Device> {
    // On macOS this asks the user for the camera. Until they agree, no camera opens and it is tried again.
    nokhwa::nokhwa_initialize(|_| ());
    let mut devices = Vec::new();
    for about in nokhwa::query(nokhwa::utils::ApiBackend::Auto).unwrap_or_default() {
        let Ok(index) = about.index().as_index() else { continue };
        let modes = native_modes(index).unwrap_or_default().into_iter().filter_map(mode_of).collect();
        devices.push(Device::new(index, about.human_name(), about.misc(), modes));
    }
    devices.sort_by_key(|device| device.index);
    super::devices::mark_infrared(&mut devices);
    devices
}

pub(super) struct Camera {
    camera: nokhwa::Camera,
    description: Description,
    pixels: Pixels,
}

impl Camera {
    pub fn open(device: &Device, wish: Wish, exposure_ms: Option<f64>) -> Result<Self, Fault> {
        let label = device.label();
        let refused = |error: NokhwaError| match error.to_string() {
            text if text.contains("busy") => busy(&label),
            text => Fault::new(Condition::Waiting, format!("{label} cannot be opened: {text}")),
        };
        // nokhwa knows fewer modes than the device may have been listed with.
        let natives = native_modes(device.index).map_err(refused)?;
        let modes = natives.iter().copied().filter_map(mode_of).collect();
        let mode = Device { modes, ..device.clone() }.mode_for(wish)?;
        let native = natives.into_iter().find(|&native| mode_of(native) == Some(mode)).unwrap_or_default();
        let mut camera = connect(device.index, RequestedFormatType::Exact(native)).map_err(refused)?;
        camera.open_stream().map_err(refused)?;
        let granted = mode_of(camera.camera_format()).unwrap_or(mode);
        let (width, height) = (granted.width as usize, granted.height as usize);
        let description = Description {
            name: label,
            format: granted.format.to_string(),
            width,
            height,
            requested_fps: Some(wish.fps.unwrap_or(mode.fps)),
            granted_fps: Some(granted.fps),
            exposure_ms: None,
            reconnects: true,
            notes: exposure_ms.iter().map(|_| "--exposure-ms needs the v4l2 backend".into()).collect(),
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
            (shot.captured, shot.driver_stamped) = (captured, true);
        }
        Ok(self.pixels.convert(frame.buffer(), buffer).map_or(Grab::Nothing, |()| Grab::Frame(shot)))
    }
}
