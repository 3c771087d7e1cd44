use crate::cameras::decisions;
use crate::common::{Sandbox, paper_throw};

#[test]
fn a_colour_stream_with_a_torn_end_plays_like_the_grey_file() {
    let sandbox = Sandbox::new();
    let (header, frames) = paper_throw();
    let mut stream = String::from_utf8(header).unwrap().replace("Cmono", "C444").into_bytes();
    for frame in &frames {
        stream.extend(frame.iter().copied().chain(std::iter::repeat_n(128, 2 * (frame.len() - 6))));
    }
    stream.extend(b"FRAME\nhalf");
    // At one frame a second no frame is ever overdue, however busy the machine, so none is dropped.
    let live = sandbox
        .run_with_input(&["play", "--json", "--mode", "react", "--camera", "-", "--camera-fps", "1"], stream);
    let file = crate::common::fixture("paper-small.y4m");
    let stored = sandbox.run(&["replay", &file, "--json", "--mode", "react", "--fps", "1"]).ok();
    assert!(!stored.events("command").is_empty());
    assert_eq!(decisions(&live.ok()), decisions(&stored));
}

#[test]
fn camera_mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run(&["play", "--camera", "absent.mp4"]).fails(1, "absent.mp4");
    sandbox.run(&["play", "--camera", "-"]).fails(1, "standard input: it is empty");
    sandbox.run(&["play", "--camera", " "]).fails(2, "--camera is empty");
    sandbox.run(&["play", "--camera", "-", "--camera-size", "640"]).fails(2, "640x480");
    sandbox.run_with_input(&["play", "--camera", "-"], "YUV4MPEG2 W50000 H50000\n").fails(1, "limit of 8192");
}

#[cfg(feature = "opencv")]
mod network {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Serves the throw as an MJPEG camera does, and hangs up after it. Returns the address.
    fn mjpeg_camera() -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (header, frames) = paper_throw();
        let width: u32 = String::from_utf8(header).unwrap().split(' ').nth(1).unwrap()[1..].parse().unwrap();
        let mut reply =
            b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=cut\r\n\r\n".to_vec();
        for frame in frames {
            let mut jpeg = Vec::new();
            let height = (frame.len() as u32 - 6) / width;
            let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
            encoder.encode(&frame[6..], width, height, image::ColorType::L8.into()).unwrap();
            write!(reply, "--cut\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg.len())
                .unwrap();
            reply.extend(jpeg.iter().chain(b"\r\n"));
        }
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
                let _ = client.write_all(&reply);
            }
        });
        address
    }

    #[test]
    fn a_network_camera_that_hangs_up_is_called_again_and_its_password_is_never_shown() {
        let sandbox = Sandbox::new();
        let address = mjpeg_camera();
        let mut command =
            sandbox.command(&["play", "--camera", &format!("http://me:sesame@{address}/live?key=sesame")]);
        command.env("no_proxy", "127.0.0.1");
        let mut play = crate::common::Running::start(command);
        for said in ["has stopped sending", "FFmpeg"] {
            let line = play.message(said);
            assert!(line.contains(&format!("http://{address}/live")) && !line.contains("sesame"), "{line}");
        }
    }
}
