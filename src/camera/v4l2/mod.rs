//! Cameras on Linux, through V4L2: the driver's time stamps, its newest buffer, and no copy of a raw frame.
//!
//! The `v4l` crate gives the bindings and the lists of modes. Its stream lends one buffer at a time, and its
//! wrappers panic on names and colour spaces that real cameras report, so the rest is done by `ioctl`.

mod controls;
mod ioctl;
mod nodes;
mod ring;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use nodes::list;
use v4l::device::Handle;
use v4l::v4l_sys::{v4l2_buffer, v4l2_format, v4l2_fract, v4l2_streamparm};
use v4l::v4l2::vidioc;

use self::controls::{Exposure, plain_step_ms};
use self::ioctl::{CAPTURE, ioctl};
use self::ring::{Filled, Ring};
use super::devices::{Device, busy, unplugged};
use super::modes::{Mode, Wish};
use super::pixels::Pixels;
use super::source::{Condition, Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::Buffer;
use crate::footage::frames::check_frame_size;

/// Short, so that the thread notices a request to stop.
const POLL_MS: i32 = 100;

pub(super) struct Camera {
    description: Description,
    pixels: Pixels,
    ring: Ring,
    /// The driver's number for the last frame that was passed on.
    last_sequence: Option<u32>,
    /// Sound frames since then that a newer one displaced.
    passed_over: u64,
    _exposure: Exposure<Arc<Handle>>,
}

impl Camera {
    pub fn open(device: &Device, wish: Wish, exposure_ms: Option<f64>) -> Result<Self, Fault> {
        let mode = device.mode_for(wish)?;
        Self::start(device, mode, wish, exposure_ms).map_err(|error| fault(&device.label(), &error))
    }

    fn start(device: &Device, mode: Mode, wish: Wish, exposure_ms: Option<f64>) -> io::Result<Self> {
        let handle = nodes::open(device.index)?.handle();
        // SAFETY: S_FMT takes a `v4l2_format`, whose `pix` is the member for this buffer type.
        let granted = unsafe {
            let format = ioctl(&handle, vidioc::VIDIOC_S_FMT, |format: &mut v4l2_format| {
                format.type_ = CAPTURE;
                format.fmt.pix.width = mode.width;
                format.fmt.pix.height = mode.height;
                format.fmt.pix.pixelformat = mode.format.fourcc();
            });
            format?.fmt.pix
        };
        let width = granted.width as usize;
        let height = granted.height as usize;
        check_frame_size(width, height).map_err(io::Error::other)?;
        let format = nodes::pixel_format(granted.pixelformat)
            .ok_or_else(|| io::Error::other("it switched to a format that cannot be read"))?;
        let granted_fps = set_rate(&handle, mode.fps);
        let ring = Ring::start(handle.clone())?;
        // Only now is the camera ours, so that no other program's picture is changed.
        let step_ms = plain_step_ms(&nodes::driver(&handle)?, height, granted_fps.unwrap_or(mode.fps));
        let exposure = Exposure::hold(handle, exposure_ms, step_ms);
        let description = Description {
            name: device.label(),
            backend: "v4l2",
            format: format.to_string(),
            width,
            height,
            requested_fps: Some(wish.fps.unwrap_or(mode.fps)),
            granted_fps,
            exposure_ms: exposure.fixed_ms,
            stamps_frame_start: ring.stamps_frame_start()?,
            reconnects: true,
            is_footage: false,
            notes: exposure.note.into_iter().map(Into::into).collect(),
        };
        let pixels = Pixels::new(format, width, height, granted.bytesperline as usize);
        Ok(Self { description, pixels, ring, last_sequence: None, passed_over: 0, _exposure: exposure })
    }

    /// Empties the driver's queue, and keeps the last sound buffer in it.
    fn newest(&mut self) -> io::Result<Option<Filled>> {
        let mut newest = None;
        let signalled = self.ring.wait(POLL_MS)?;
        let mut taken = 0;
        // The bound matters for a loopback device, which can always produce one more.
        while taken < ring::SLOTS
            && let Some(filled) = self.ring.take()?
        {
            taken += 1;
            if filled.info().flags & v4l::buffer::Flags::ERROR.bits() == 0 {
                self.passed_over += u64::from(newest.replace(filled).is_some());
            }
        }
        // A driver that signals with nothing to take has stopped streaming.
        if signalled && taken == 0 { Err(io::Error::from_raw_os_error(libc::EIO)) } else { Ok(newest) }
    }
}

impl Source for Camera {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let newest = self.newest().map_err(|error| fault(&self.description.name, &error))?;
        let Some(filled) = newest else { return Ok(Grab::Nothing) };
        let mut shot = Shot::now();
        let info = filled.info();
        if let Some(captured) = on_our_clock(&info) {
            shot.captured = captured;
            shot.driver_stamped = true;
        }
        if let Some(layout) = self.pixels.in_place(filled.bytes()) {
            filled.lend_to(buffer, layout);
        } else if self.pixels.convert(filled.bytes(), buffer).is_none() {
            return Ok(Grab::Nothing);
        }
        // A driver that does not count, or counts backwards, gives a huge difference here.
        let advance = self.last_sequence.replace(info.sequence).map(|last| info.sequence.wrapping_sub(last));
        shot.skipped =
            advance.filter(|advance| (1..100_000).contains(advance)).map_or(0, |n| u64::from(n) - 1);
        shot.lost = shot.skipped.saturating_sub(std::mem::take(&mut self.passed_over));
        Ok(Grab::Frame(shot))
    }
}

/// Asks for a rate, and returns the one in force if the driver tells.
fn set_rate(handle: &Handle, fps: f64) -> Option<f64> {
    let interval = v4l2_fract { numerator: 1000, denominator: (fps * 1000.0).round() as u32 };
    [vidioc::VIDIOC_S_PARM, vidioc::VIDIOC_G_PARM].into_iter().find_map(|request| {
        // SAFETY: both take a `v4l2_streamparm`, whose `capture` is the member for this buffer type.
        let granted = unsafe {
            let answer = ioctl(handle, request, |parameters: &mut v4l2_streamparm| {
                parameters.type_ = CAPTURE;
                parameters.parm.capture.timeperframe = interval;
            });
            answer.ok()?.parm.capture.timeperframe
        };
        nodes::rate(granted.into())
    })
}

/// The buffer's stamp, which counts from boot. `None` if it lies in the future, and so is from another clock.
fn on_our_clock(filled: &v4l2_buffer) -> Option<Instant> {
    let mut clock = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut clock) };
    let now = Instant::now();
    let since_boot = Duration::new(clock.tv_sec.try_into().ok()?, clock.tv_nsec.try_into().ok()?);
    let stamp = Duration::from_secs(filled.timestamp.tv_sec.try_into().ok()?)
        .checked_add(Duration::from_micros(filled.timestamp.tv_usec.try_into().ok()?))?;
    now.checked_sub(since_boot.checked_sub(stamp)?)
}

fn fault(label: &str, error: &io::Error) -> Fault {
    match error.raw_os_error() {
        Some(libc::EBUSY) => busy(label),
        Some(libc::ENODEV | libc::ENOENT | libc::ENXIO | libc::EIO) => unplugged(label),
        Some(libc::ENOSPC) => Fault::new(
            Condition::Waiting,
            format!(
                "{label} has too little USB bandwidth; give it a port of its own, or a smaller --camera-size"
            ),
        ),
        _ => Fault::new(
            Condition::Waiting,
            format!("{label} cannot be used: {error}; try plugging it in again"),
        ),
    }
}
