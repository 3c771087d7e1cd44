//! Colour arrives from every kind of live source.

use std::fs;

use super::next_frame;
use crate::camera::modes::Wish;
use crate::camera::pipe::Pipe;
use crate::camera::pixels::Pixels;
use crate::camera::{Buffer, CameraArgs, Capture, Grab, Mode, PixelFormat, Source};
use crate::footage::tests::{assert_hues, ffmpeg, hues};

/// A folder with the file that ffmpeg makes of `hues`, and that file's bytes.
fn filmed(options: &str, name: &str) -> (tempfile::TempDir, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    hues(100, 60).save(folder.path().join("hues.png")).unwrap();
    ffmpeg(folder.path(), &format!("-loop 1 -i hues.png {options} {name}"));
    let bytes = fs::read(folder.path().join(name)).unwrap();
    (folder, bytes)
}

#[track_caller]
fn assert_gives_hues(source: &mut dyn Source, what: &str) {
    let mut buffer = Buffer::default();
    assert!(matches!(source.grab(&mut buffer, &|| ()), Ok(Grab::Frame(_))), "{what}");
    assert_hues(buffer.view().unwrap(), what);
}

#[test]
fn each_camera_format_gives_its_colour() {
    use PixelFormat::{Bgr, Mjpeg, Nv12, Rgb, Uyvy, Yu12, Yuyv};
    for (format, form) in [
        (Yuyv, "yuyv422"),
        (Uyvy, "uyvy422"),
        (Nv12, "nv12"),
        (Yu12, "yuv420p"),
        (Rgb, "rgb24"),
        (Bgr, "bgr24"),
        (Mjpeg, "yuvj420p -c:v mjpeg"),
        (Mjpeg, "yuvj422p -c:v mjpeg"),
        (Mjpeg, "yuvj444p -c:v mjpeg"),
    ] {
        let (_, bytes) = filmed(&format!("-frames:v 1 -f rawvideo -pix_fmt {form}"), "frame");
        let mut pixels = Pixels::new(format, 100, 60, 0);
        let mut buffer = Buffer::default();
        assert_eq!(pixels.convert(&bytes[..bytes.len() - 1], &mut buffer), None, "{form}");
        pixels.convert(&bytes, &mut buffer).unwrap();
        assert_hues(buffer.view().unwrap(), form);
        if format != Mjpeg {
            assert_eq!(
                allocation_counter::measure(|| pixels.convert(&bytes, &mut buffer).unwrap()).count_total,
                0,
                "{form}"
            );
        }
        #[cfg(target_os = "linux")]
        assert_eq!(pixels.in_place(&bytes).is_some(), !matches!(format, Rgb | Bgr | Mjpeg), "{form}");
    }
}

#[test]
fn colour_settles_a_tie_between_modes() {
    let modes = [PixelFormat::Grey, PixelFormat::Yuyv].map(|format| Mode {
        format,
        width: 640,
        height: 480,
        fps: 60.0,
    });
    assert_eq!(Wish::default().choose(&modes), Some(modes[1]));
}

#[test]
fn a_pipe_and_a_clip_played_live_give_their_colour() {
    let (folder, bytes) = filmed("-frames:v 2 -pix_fmt yuv420p", "clip.y4m");
    assert_gives_hues(&mut Pipe::open("a pipe", &bytes[..], None).unwrap(), "a pipe");
    let camera = Some(folder.path().join("clip.y4m").display().to_string());
    let mut capture = Capture::open(&CameraArgs { camera, ..CameraArgs::default() }).unwrap();
    next_frame(&mut capture, |live| assert_hues(live.frame.picture, "a clip"));
}

#[test]
#[cfg(all(unix, feature = "opencv"))]
fn a_stream_gives_its_colour() {
    let (folder, _) = filmed("-frames:v 2 -pix_fmt yuv420p", "clip.mkv");
    let url = format!("file://{}", folder.path().join("clip.mkv").display());
    assert_gives_hues(&mut crate::camera::network::Network::open(&url, Wish::default()).unwrap(), &url);
}
