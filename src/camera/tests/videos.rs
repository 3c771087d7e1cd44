use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{as_image, assert_alike, drawn, ffmpeg, quarters, read_clip};
use crate::picture::GreyImage;

const STILL: &str = "-loop 1 -framerate 30 -i clean.png -frames:v 5";

fn studio(clean: &GreyImage) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    as_image(clean).save(folder.path().join("clean.png")).unwrap();
    folder
}

#[track_caller]
fn assert_shows(path: &Path, clean: &GreyImage, what: &str) {
    let (frames, error) = read_clip(path, None);
    assert_eq!((frames.len(), error), (5, None), "{what}");
    assert!((frames[4].0 - 133.3).abs() < 1.5, "{what}: the last frame is at {}", frames[4].0);
    assert_alike(&frames[4].1, clean, what);
}

#[test]
fn rotation_tags_are_applied() {
    let clean = quarters(96, 64);
    let folder = studio(&clean);
    let tags = [
        ("null", [1, 0, 0, 1]),
        ("transpose=cclock", [0, 1, -1, 0]),
        ("hflip,vflip", [-1, 0, 0, -1]),
        ("transpose=clock", [0, -1, 1, 0]),
    ];
    for (stored, [a, b, c, d]) in tags {
        ffmpeg(folder.path(), &format!("{STILL} -vf {stored} -pix_fmt yuv420p clip.mp4"));
        // ffmpeg's versions write the tag with different options, so the matrix is patched in.
        let path = folder.path().join("clip.mp4");
        let mut bytes = fs::read(&path).unwrap();
        let matrix = bytes.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
        let words = [a, b, 0, c, d].map(|word: i32| (word << 16).to_be_bytes());
        bytes[matrix..matrix + 20].copy_from_slice(words.as_flattened());
        fs::write(&path, bytes).unwrap();
        assert_shows(&path, &clean, stored);
        // ffmpeg shows it the same way up.
        ffmpeg(folder.path(), "-i clip.mp4 -pix_fmt gray shown.y4m");
        assert_shows(&folder.path().join("shown.y4m"), &clean, stored);
    }
}

#[test]
fn stripes_stay_straight_at_awkward_sizes() {
    for (width, height) in [(300, 300), (321, 241)] {
        let clean = drawn(width, height, |x, _| if x / 3 % 2 == 0 { 40 } else { 210 });
        let folder = studio(&clean);
        ffmpeg(folder.path(), &format!("{STILL} -pix_fmt yuv444p -qp 1 clip.mp4"));
        assert_shows(&folder.path().join("clip.mp4"), &clean, "stripes");
    }
}

#[test]
fn what_phones_and_editors_save_looks_like_the_clean_picture() {
    let clean = quarters(96, 64);
    let folder = studio(&clean);
    for (options, name) in [
        ("-pix_fmt yuv420p10le -colorspace bt2020nc", "deep.MOV"),
        ("-pix_fmt yuvj420p -c:v mjpeg", "camera.avi"),
        ("-pix_fmt yuv420p -c:v libvpx", "browser.webm"),
        ("-pix_fmt yuv420p -output_ts_offset 7", "late.ts"),
        ("-pix_fmt yuv420p -movflags frag_keyframe+empty_moov", "fragments.mp4"),
        ("-pix_fmt yuv420p -vf scale=48:64,setsar=2", "squeezed.mp4"),
        ("-pix_fmt yuv420p", "file:12:30_100%d_é.mkv"),
    ] {
        ffmpeg(folder.path(), &format!("{STILL} {options} {name}"));
        assert_shows(&folder.path().join(name.trim_start_matches("file:")), &clean, name);
    }
}

#[test]
fn a_variable_rate_keeps_its_stored_times() {
    let folder = studio(&quarters(96, 64));
    // Gaps of 16, 33 and 100 ms, over and over.
    let times = "settb=1/1000,setpts=floor(N/3)*149+eq(mod(N\\,3)\\,1)*16+eq(mod(N\\,3)\\,2)*49";
    let wanted: Vec<f64> = (0..30).map(|n| f64::from(n / 3 * 149 + [0, 16, 49][n as usize % 3])).collect();
    for (reordered, name) in [(0, "plain.mp4"), (3, "b-frames.mp4"), (0, "plain.mkv")] {
        let output =
            format!("-vsync passthrough -enc_time_base 1:1000 -bf {reordered} -pix_fmt yuv420p {name}");
        ffmpeg(folder.path(), &format!("-loop 1 -i clean.png -frames:v 30 -vf {times} {output}"));
        let (frames, error) = read_clip(&folder.path().join(name), None);
        assert_eq!(
            (frames.iter().map(|frame| frame.0).collect::<Vec<_>>(), error),
            (wanted.clone(), None),
            "{name}"
        );
    }
}

#[test]
fn a_truncated_video_gives_its_frames_and_then_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("-movflags faststart", "a.mp4", 5),
        ("", "b.mkv", 5),
        ("", "c.avi", 5),
        ("", "d.ts", 5),
        ("", "e.mp4", 0),
    ];
    for (options, name, at_least) in cases {
        ffmpeg(folder.path(), &format!("-f lavfi -i testsrc2=160x120:d=2 -pix_fmt yuv420p {options} {name}"));
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        fs::write(&path, &whole[..(whole.len() * 2 / 3) | 1]).unwrap();
        let (frames, error) = read_clip(&path, None);
        assert!((at_least..50).contains(&frames.len()), "{name}: {} frames", frames.len());
        assert!(error.as_ref().is_some_and(|error| error.contains("truncated")), "{name}: {error:?}");
    }
}

#[test]
fn other_files_are_not_taken_for_video() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i sine=d=0.2 sound.m4a");
    ffmpeg(folder.path(), "-f lavfi -i color=s=8200x16 -frames:v 1 -c:v ffv1 wide.mkv");
    for name in ["notes.txt", "notes.mp4"] {
        fs::write(folder.path().join(name), "rock paper scissors\n".repeat(500)).unwrap();
    }
    for (name, named) in [
        ("notes.txt", "not a video"),
        ("notes.mp4", "not a video"),
        ("sound.m4a", "not a video"),
        ("wide.mkv", "8192"),
    ] {
        let (frames, error) = read_clip(&folder.path().join(name), None);
        assert!(
            frames.is_empty() && error.as_ref().is_some_and(|error| error.contains(named)),
            "{name}: {error:?}"
        );
    }
}
