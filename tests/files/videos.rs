//! Odd video files and streams, made from the rendered fixtures.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::common::{Finished, Running, Sandbox, fixture};

/// What ffmpeg makes of a fixture.
fn converted(name: &str, options: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-i", &fixture(name)]).args(options.split(' '));
    assert!(command.arg(sandbox.path("out")).status().unwrap().success());
    std::fs::read(sandbox.path("out")).unwrap()
}

/// Paper, and then scissors in a smaller picture.
fn shrinking() -> Vec<u8> {
    let part = |name, size, start| {
        converted(name, &format!("-vf scale={size} -preset ultrafast -output_ts_offset {start} -f mpegts"))
    };
    [part("paper-30.mp4", "320:240", 0), part("scissors-30.mp4", "240:180", 4)].concat()
}

fn thrown(run: &Finished) -> Vec<Value> {
    run.events("round").iter().map(|round| round["human"].clone()).collect()
}

/// Starts `play` on a loopback server, which gives each caller this type of content and then `body`.
fn play_served(
    sandbox: &Sandbox,
    kind: &'static str,
    body: impl Fn(&mut TcpStream) + Send + 'static,
) -> Running {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/camera", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            let _ = write!(client, "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n");
            body(&mut client);
        }
    });
    let mut command = sandbox.command(&["play", "--json", "--no-log", "--camera", &url]);
    command.env("no_proxy", "127.0.0.1");
    Running::start(command)
}

#[test]
fn a_video_that_shrinks_is_played_to_its_end() {
    let sandbox = Sandbox::new();
    sandbox.write("shrinks.ts", shrinking());
    assert_eq!(thrown(&sandbox.run(&["replay", "shrinks.ts", "--json"]).ok()), ["paper", "scissors"]);
}

#[test]
fn a_stream_that_shrinks_is_followed() {
    let sandbox = Sandbox::new();
    let video = shrinking();
    let mut play = play_served(&sandbox, "video/mp2t", move |client| drop(client.write_all(&video)));
    play.message("FFmpeg 240x180");
}

#[test]
fn a_damaged_video_gives_the_rounds_on_both_sides_and_status_1() {
    let sandbox = Sandbox::new();
    let options = "-vf loop=2:200 -preset ultrafast -g 15 -f mp4";
    let mut video = converted("scissors-30.mp4", options);
    let middle = video.len() / 2;
    video[middle..middle + 20_000].fill(0);
    sandbox.write("damaged.mp4", video);
    let run =
        sandbox.run(&["replay", "damaged.mp4", "--json"]).fails(1, "damaged.mp4: the video is damaged at ");
    let at_s: f64 = run.stderr.split("damaged at ").nth(1).unwrap()[..4].parse().unwrap();
    let after: Vec<_> =
        run.events("round").iter().map(|round| round["t_ms"].as_f64().unwrap() > 1000.0 * at_s).collect();
    assert!(after.contains(&false) && after.contains(&true), "{run:?}");
}

#[test]
fn raw_mjpeg_says_which_rate_it_is_played_at() {
    let sandbox = Sandbox::new();
    sandbox.write("raw.mjpeg", converted("paper-30.mp4", "-q:v 2 -f mjpeg"));
    let assumed = sandbox
        .run(&["replay", "raw.mjpeg", "--json"])
        .fails(0, "30 fps is assumed; give the true rate with --fps");
    let told = sandbox.run(&["replay", "raw.mjpeg", "--json", "--fps", "30"]).ok();
    assert_eq!((thrown(&assumed), &assumed.stdout, &*told.stderr), (vec!["paper".into()], &told.stdout, ""));
}

#[test]
fn a_slow_motion_export_plays_at_its_true_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.mp4", converted("paper-120.mp4", "-vf setpts=8*PTS -r 15 -preset ultrafast -f mp4"));
    sandbox.run(&["replay", "slow.mp4", "--json"]).fails(0, "such as --fps");
    assert_eq!(thrown(&sandbox.run(&["replay", "slow.mp4", "--json", "--fps", "120"]).ok()), ["paper"]);
}

#[test]
fn a_snapshot_address_is_called_one_picture() {
    for (kind, codec) in [("image/jpeg", "mjpeg"), ("image/png", "png")] {
        let picture = converted("paper-30.mp4", &format!("-frames:v 1 -c:v {codec} -f image2"));
        let sandbox = Sandbox::new();
        let run = play_served(&sandbox, kind, move |client| drop(client.write_all(&picture))).finish();
        run.fails(1, "this is one picture").fails(1, "stream address");
    }
}

#[test]
fn a_network_camera_that_stalls_has_its_delay_shown() {
    let picture = converted("paper-small.y4m", "-frames:v 1 -f mjpeg");
    let header = format!("--cut\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", picture.len());
    let part = [header.as_bytes(), &picture, b"\r\n"].concat();
    let sandbox = Sandbox::new();
    let mut play = play_served(&sandbox, "multipart/x-mixed-replace;boundary=cut", move |client| {
        for (frames, pause_ms) in std::iter::repeat_n((1, 20), 50).chain([(1, 1000), (50, 0)]).cycle() {
            if client.write_all(&part.repeat(frames)).is_err() {
                break;
            }
            thread::sleep(Duration::from_millis(pause_ms));
        }
    });
    play.message("old frames are dropped");
    play.message("camera ready");
}
