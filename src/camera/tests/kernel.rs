//! The Linux backends against the kernel's vivid driver. scripts/test-camera boots a machine that has it, with a
//! webcam as camera 0, its metadata node as 1, and a second webcam as 2.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::{next_frame, next_status, wait_for};
use crate::camera::args::Backend;
use crate::camera::{Arrival, CameraArgs, Capture, Condition, PixelFormat, Role, list_devices};
use crate::footage::tests::owned_colour;
use roshambot_core::picture::GreyView;

/// An emulated processor keeps up with this.
fn small() -> CameraArgs {
    CameraArgs { camera_size: Some((320, 180)), camera_fps: Some(15.0), ..CameraArgs::default() }
}

/// Sets one of vivid's controls on camera 0. Its answer is not checked, as it may have just unplugged itself.
fn control(setting: &str) {
    Command::new("v4l2-ctl").args(["--set-ctrl", setting]).output().unwrap();
}

/// vivid draws eight colour bars, from white to black in falling order of luma.
#[track_caller]
fn assert_bars(capture: &mut Capture, is_grey: bool, what: &str) {
    let picture = next_frame(capture, |live| owned_colour(live.frame.picture));
    let bars_of = |plane: GreyView<'_>| -> Vec<u8> {
        (0..8).map(|bar| plane.row(plane.height() - 1)[(2 * bar + 1) * plane.width() / 16]).collect()
    };
    let chroma = picture.view().chroma().map(|planes| planes.map(bars_of));
    // The sixth bar is red, and the seventh blue.
    assert!(chroma.as_ref().map_or(is_grey, |[cb, cr]| cr[5] > 180 && cb[6] > 180), "{what}: {chroma:?}");
    let bars = bars_of(picture.view().luma());
    assert!(
        bars.is_sorted_by(|left, right| left > right) && bars[0] > 150 && bars[7] < 30,
        "{what}: {bars:?}"
    );
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn nodes_and_modes_are_listed() {
    let devices = list_devices().unwrap();
    let roles: Vec<_> = devices.iter().map(|device| &device.role).collect();
    assert_eq!(roles, [&Role::Camera, &Role::Other, &Role::Camera]);
    assert_eq!(devices[0].best_mode().unwrap().to_string(), "NV12 640x360 at 40 fps");
    let mut capture = Capture::open(&CameraArgs { camera: Some("/dev/video1".into()), ..small() }).unwrap();
    assert!(
        next_status(&mut capture, Condition::Waiting).message.contains("use camera 0 (vivid) or camera 2")
    );
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn every_raw_format_shows_the_test_picture() {
    use PixelFormat::{Bgr, Grey, Nv12, Rgb, Uyvy, Y10, Y12, Y16, Yu12, Yuyv};
    for format in [Grey, Yuyv, Uyvy, Nv12, Yu12, Rgb, Bgr, Y10, Y12, Y16] {
        let mut capture = Capture::open(&CameraArgs { camera_format: Some(format), ..small() }).unwrap();
        assert_bars(&mut capture, format.is_grey(), &format.to_string());
        let said = next_status(&mut capture, Condition::Ready).message;
        assert!(said.contains(&format!("{format} 320x180, requested 15 fps, granted 15 fps")), "{said}");
    }
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn frames_carry_the_drivers_stamps_and_a_stall_leaves_no_backlog() {
    // vivid computes its end-of-frame stamps ahead of time, so they lie in the future.
    control("timestamp_source=1");
    let mut capture = Capture::open(&small()).unwrap();
    let mut stamped = || {
        wait_for(&mut capture, |arrival| match arrival {
            Arrival::Frame(live) if live.driver_stamped => Some((live.frame.index, live.frame.time)),
            _ => None,
        })
    };
    stamped();
    let before = stamped();
    std::thread::sleep(Duration::from_secs(2));
    let after = stamped();
    // More frames than the driver has buffers have gone by, and so has the time.
    let frames = after.0 - before.0;
    let passed = after.1 - before.1;
    assert!(frames > 12 && passed > Duration::from_secs(1), "{frames} frames in {passed:?}");
    assert!(capture.dropped() >= frames - 1);
    assert!(capture.description().unwrap().stamps_frame_start);
    drop(capture);
    control("timestamp_source=0");
    let mut capture = Capture::open(&small()).unwrap();
    next_frame(&mut capture, |_| ());
    assert!(!capture.description().unwrap().stamps_frame_start);
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn a_camera_that_delivers_half_its_rate_is_called_slow() {
    control("percentage_of_dropped_buffers=60");
    let mut capture = Capture::open(&small()).unwrap();
    let said = next_status(&mut capture, Condition::Slow).message;
    control("percentage_of_dropped_buffers=0");
    assert!(said.contains("granted 15 fps, measured"), "{said}");
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn a_busy_camera_is_waited_for() {
    let mut holder = Capture::open(&small()).unwrap();
    next_frame(&mut holder, |_| ());
    let mut capture = Capture::open(&small()).unwrap();
    next_status(&mut capture, Condition::Busy);
    drop(holder);
    assert_bars(&mut capture, false, "after the wait");
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn play_resumes_after_unplugging_and_after_a_driver_error() {
    let mut capture = Capture::open(&small()).unwrap();
    // vivid comes back only once every handle on it has been closed.
    for fault in ["disconnect=1", "inject_fatal_streaming_error=1"] {
        next_frame(&mut capture, |_| ());
        control(fault);
        next_status(&mut capture, Condition::Unplugged);
        assert!(next_frame(&mut capture, |live| live.after_gap), "{fault}");
        assert_eq!(capture.description().unwrap().name, "camera 0 (vivid)");
    }
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn the_other_backends_show_the_test_picture() {
    let backends = [(Backend::Nokhwa, cfg!(feature = "nokhwa")), (Backend::Opencv, cfg!(feature = "opencv"))];
    for (backend, _) in backends.into_iter().filter(|&(_, built)| built) {
        let args = CameraArgs { camera: Some("2".into()), camera_backend: Some(backend), ..small() };
        assert_bars(&mut Capture::open(&args).unwrap(), false, &format!("{backend:?}"));
    }
}

#[test]
#[ignore = "run by scripts/test-camera"]
fn doctor_measures_the_camera() {
    let mut doctor = Command::new(std::env::var("ROSHAMBOT").unwrap());
    doctor.args(["doctor", "--json", "--seconds", "8", "--camera-size", "320x180", "--camera-fps", "10"]);
    let output = doctor.stderr(Stdio::inherit()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let events: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let rate = events.iter().find(|event| event["check"] == "rate").map(|event| event["message"].to_string());
    assert!(output.status.success() && rate.unwrap().contains("requested 10 fps, granted 10 fps"), "{text}");
    assert_eq!(events.iter().filter(|event| event["event"] == "camera").count(), 3);
}
