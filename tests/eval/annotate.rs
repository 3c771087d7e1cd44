//! The annotated video, decoded again by ffmpeg.

use std::fs;
use std::process::Command;

use crate::common::Sandbox;
use crate::eval::throw;

#[test]
fn the_picture_is_framed_from_the_moment_of_commitment() {
    let sandbox = Sandbox::new();
    let (path, _) = throw();
    let commands = sandbox.run(&["replay", &path, "--json", "--annotate", "out.mp4"]).ok().events("command");
    let first_move =
        commands.iter().find(|command| !["ready", "rest"].contains(&command["move"].as_str().unwrap()));

    let top_edge = ["-vf", "crop=64:2:100:2,scale=1:1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"];
    let decoded =
        Command::new("ffmpeg").arg("-i").arg(sandbox.path("out.mp4")).args(top_edge).output().unwrap();
    let is_orange: Vec<_> =
        decoded.stdout.chunks(3).map(|pixel| pixel[0].saturating_sub(pixel[2]) > 128).collect();
    let frames = fs::read(&path).unwrap().windows(6).filter(|bytes| bytes == b"FRAME\n").count();
    assert_eq!(is_orange.len(), frames);
    assert_eq!(is_orange.iter().position(|&orange| orange).unwrap(), first_move.unwrap()["frame"]);
}

#[test]
fn a_reader_that_has_gone_does_not_cut_the_video() {
    let sandbox = Sandbox::new();
    let (path, _) = throw();
    sandbox.run(&["replay", &path, "--json", "--annotate", "whole.mp4"]).ok();
    let mut command = sandbox.command(&["replay", &path, "--json", "--annotate", "out.mp4"]);
    command.stdout(std::io::pipe().unwrap().1);
    crate::common::Running::start(command).finish().ok();
    let frames = |name: &str| {
        let args = ["-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv", name];
        sandbox.command_of("ffprobe", &args).output().unwrap().stdout
    };
    assert!(frames("out.mp4") == frames("whole.mp4") && frames("out.mp4").starts_with(b"stream,"));
}

#[test]
fn a_bad_destination_is_refused_and_the_source_is_safe() {
    let sandbox = Sandbox::new();
    let (path, _) = throw();
    sandbox.run(&["replay", &path, "--annotate", "out.txt"]).fails(2, ".mp4");
    sandbox.run(&["replay", &path, "--annotate", "missing/out.mp4"]).fails(1, "folder exists");
    let source = sandbox.write("clip.mp4", fs::read(&path).unwrap());
    sandbox.run(&["replay", "clip.mp4", "--annotate", "./clip.mp4"]).fails(2, "is this command's input");
    assert!(fs::read(source).unwrap() == fs::read(&path).unwrap());
}
