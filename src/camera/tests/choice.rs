use crate::camera::devices::{Choice, Picker, mark_infrared};
use crate::camera::modes::PixelFormat::{self, Grey, Mjpeg, Yuyv};
use crate::camera::modes::Wish;
use crate::camera::{CameraArgs, Condition, Description, Device, Mode, Role};

fn mode(format: PixelFormat, width: u32, height: u32, fps: f64) -> Mode {
    Mode { format, width, height, fps }
}

#[test]
fn the_mode_with_the_least_delay_wins() {
    let fast = [mode(Yuyv, 1280, 720, 9.0), mode(Yuyv, 640, 480, 30.0), mode(Mjpeg, 640, 480, 120.0)];
    let plain = [mode(Mjpeg, 640, 480, 30.0), mode(Yuyv, 320, 240, 30.0), mode(Yuyv, 640, 480, 29.97)];
    let tiny = [mode(Grey, 160, 120, 400.0), mode(Grey, 1280, 800, 120.0), mode(Grey, 640, 400, 210.0)];
    for modes in [fast, plain, tiny] {
        assert_eq!(Wish::default().choose(&modes), Some(modes[2]));
    }
    assert_eq!(Wish { format: Some(Yuyv), ..Wish::default() }.choose(&fast), Some(fast[1]));
    assert_eq!(Wish { fps: Some(10.0), ..Wish::default() }.choose(&fast), Some(fast[0]));
    assert_eq!(Wish { size: Some((160, 120)), ..Wish::default() }.choose(&tiny), Some(tiny[0]));
    assert_eq!(Wish { size: Some((99, 99)), ..Wish::default() }.choose(&fast), None);
}

/// A laptop's infrared and colour cameras, and a monochrome one on USB, each with its metadata node.
fn six_nodes() -> Vec<Device> {
    let cameras = [("Integrated", "usb-1", Grey), ("Integrated", "usb-1", Yuyv), ("OV9281", "usb-2", Grey)];
    let mut nodes = Vec::new();
    for (name, bus, format) in cameras {
        for modes in [vec![mode(format, 640, 480, 30.0)], Vec::new()] {
            nodes.push(Device::new(nodes.len() as u32, name.into(), bus.into(), modes));
        }
    }
    mark_infrared(&mut nodes);
    nodes
}

#[test]
fn a_camera_whose_modes_cannot_be_listed_is_reported_with_the_cause() {
    let refused = Device { error: Some("not authorised".into()), ..six_nodes().remove(1) };
    let fault = Picker::new(Choice::Index(1)).pick(&[refused]).unwrap_err();
    assert!(fault.message.contains("can be read: not authorised; "), "{fault}");
}

#[test]
fn metadata_and_infrared_nodes_are_passed_over() {
    let nodes = six_nodes();
    assert_eq!(
        [0, 1, 2, 4].map(|at| &nodes[at].role),
        [&Role::Infrared, &Role::Other, &Role::Camera, &Role::Camera]
    );
    assert_eq!(Picker::new(Choice::First).pick(&nodes).unwrap().index, 2);
    assert_eq!(Picker::new(Choice::Index(0)).pick(&nodes).unwrap().index, 0);
    for wrong in [3, 9] {
        let fault = Picker::new(Choice::Index(wrong)).pick(&nodes).unwrap_err();
        assert!(fault.message.ends_with("use camera 2 (Integrated) or camera 4 (OV9281)"), "{fault}");
    }
}

#[test]
fn a_replugged_camera_is_found_under_its_new_number_and_its_twin_is_not_taken_for_it() {
    let mut nodes = six_nodes();
    nodes.push(Device { index: 6, bus: "usb-3".into(), ..nodes[4].clone() });
    let mut picker = Picker::new(Choice::Index(4));
    let camera = picker.pick(&nodes).unwrap();
    picker.keep();
    nodes.remove(4);
    assert_eq!(picker.pick(&nodes).unwrap_err().condition, Condition::Unplugged);
    nodes.push(Device { index: 8, bus: "usb-4".into(), ..camera });
    assert_eq!(picker.pick(&nodes).unwrap().index, 8);
}

#[test]
fn a_node_that_gives_no_frame_is_not_kept_and_a_camera_plugged_in_later_gets_its_turn() {
    let node = |index: u32| {
        Device::new(index, format!("node {index}"), format!("{index}"), vec![mode(Yuyv, 640, 480, 30.0)])
    };
    let mut picker = Picker::new(Choice::First);
    let mut pick = |nodes: &[Device]| picker.pick(nodes).unwrap().index;
    assert_eq!([pick(&[node(0)]), pick(&[node(0)])], [0, 0]);
    let both = [node(0), node(5)];
    assert_eq!([pick(&both), pick(&both), pick(&both)], [5, 0, 5]);
    picker.keep();
    assert_eq!(picker.pick(&both).unwrap().index, 5);
    assert_eq!(picker.pick(&both[..1]).unwrap_err().condition, Condition::Unplugged);
}

#[test]
fn a_flag_is_called_unheeded_only_if_the_source_differs_from_it() {
    let args = CameraArgs {
        camera_size: Some((640, 480)),
        camera_format: Some(Yuyv),
        camera_fps: Some(30.0),
        ..CameraArgs::default()
    };
    let requested_fps = Some(30.0);
    let granted_fps = Some(29.97);
    let source = Description {
        format: "YUYV".into(),
        width: 640,
        height: 480,
        requested_fps,
        granted_fps,
        ..Description::default()
    };
    assert_eq!(args.unheeded(&source), None);
    let stream = Description { format: "OpenCV".into(), granted_fps: Some(25.0), ..source };
    assert_eq!(args.unheeded(&stream).unwrap(), "it does not obey --camera-format, --camera-fps");
}
