use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::{as_image, assert_alike, drawn, ffmpeg, mangled, quarters, read_clip};
use crate::footage::Clip;
use roshambot_core::picture::GreyImage;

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
fn a_full_range_video_keeps_its_shadows() {
    let folder = studio(&drawn(64, 48, |_, _| 10));
    ffmpeg(
        folder.path(),
        &format!("{STILL} -vf scale=out_range=full,format=yuv420p -color_range pc -c:v ffv1 clip.mkv"),
    );
    let (frames, error) = read_clip(&folder.path().join("clip.mkv"), None);
    assert!(error.is_none() && frames[0].1.pixels().iter().all(|grey| grey.abs_diff(10) <= 1));
}

#[test]
fn wide_pixels_in_yuv4mpeg2_become_square() {
    let clean = quarters(96, 64);
    let folder = studio(&clean);
    for form in ["gray", "yuvj420p", "gray16le"] {
        let squeezed = "-vf scale=48:64:flags=neighbor,setsar=2 -strict -1";
        ffmpeg(folder.path(), &format!("{STILL} {squeezed} -pix_fmt {form} clip.y4m"));
        assert_shows(&folder.path().join("clip.y4m"), &clean, form);
    }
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
        ("-pix_fmt yuvj420p -c:v mjpeg -seekable 0", "piped.avi"),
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
fn a_video_that_lacks_only_its_last_bytes_is_truncated_too() {
    let folder = studio(&quarters(96, 64));
    for name in ["a.mkv", "b.avi", "c.ts", "d.m2ts"] {
        ffmpeg(folder.path(), &format!("{STILL} -pix_fmt yuv420p {name}"));
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        assert_eq!(read_clip(&path, None).1, None, "{name}");
        fs::write(&path, &whole[..whole.len() - 5]).unwrap();
        let error = read_clip(&path, None).1;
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

#[test]
fn a_playlist_of_files_plays() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(folder.path(), "-f lavfi -i color=s=16x16:d=0.2 list.m3u8");
    fs::write(folder.path().join("list.txt"), "ffconcat version 1.0\nfile list0.ts\n").unwrap();
    for name in ["list.m3u8", "list.txt"] {
        let (frames, error) = read_clip(&folder.path().join(name), None);
        assert_eq!((frames.len(), error), (5, None), "{name}");
    }
}

/// The frames that follow a cut.
fn cuts(path: &Path) -> Vec<u64> {
    let mut clip = Clip::open(path, None).unwrap();
    let mut cuts = Vec::new();
    while let Some(stored) = clip.next_stored().unwrap() {
        cuts.extend(stored.after_cut.then_some(stored.frame.index));
    }
    cuts
}

#[test]
fn each_frame_has_its_own_size_and_rotation() {
    let folder = studio(&quarters(96, 64));
    let turned = |degrees| format!("-bsf:v h264_metadata=display_orientation=insert:rotate={degrees}");
    let parts = [
        ("-vf scale=96:64".to_owned(), (96, 64)),
        ("-vf scale=48:32".to_owned(), (48, 32)),
        ("-vf scale=192:128".to_owned(), (192, 128)),
        (format!("-vf scale=192:128,hflip,vflip {}", turned(180)), (192, 128)),
        (format!("-vf transpose=clock {}", turned(90)), (96, 64)),
    ];
    let mut joined = Vec::new();
    for (start, (options, _)) in parts.iter().enumerate() {
        ffmpeg(
            folder.path(),
            &format!(
                "{STILL} {options} -c:v libx264 -pix_fmt yuv420p -bf 0 -output_ts_offset {start} part.ts"
            ),
        );
        joined.extend(fs::read(folder.path().join("part.ts")).unwrap());
    }
    let path = folder.path().join("joined.ts");
    fs::write(&path, joined).unwrap();
    let (frames, error) = read_clip(&path, None);
    assert_eq!((frames.len(), error), (25, None));
    for (frames, (options, (width, height))) in frames.chunks(5).zip(parts) {
        frames.iter().for_each(|(_, picture)| assert_alike(picture, &quarters(width, height), &options));
    }
    assert_eq!(cuts(&path), [5, 10, 15, 20]);
}

#[test]
fn damage_in_the_middle_gives_the_frames_on_both_sides_and_then_its_time() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.mp4", "b.mkv", "c.avi", "d.ts"] {
        let options = "-pix_fmt yuv420p -g 10 -bf 0 -q:v 2 -cluster_time_limit 300";
        ffmpeg(folder.path(), &format!("-f lavfi -i testsrc2=160x120:d=4 {options} {name}"));
        let path = folder.path().join(name);
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        let span = bytes.len() / 20;
        bytes[middle..middle + span].fill(0);
        fs::write(&path, bytes).unwrap();
        let (frames, error) = read_clip(&path, None);
        assert!((70..100).contains(&frames.len()), "{name}: {} frames", frames.len());
        let error = error.unwrap_or_default();
        let told = error.split_once("damaged at ").and_then(|(_, rest)| rest[..4].parse::<f64>().ok());
        assert!(told.is_some_and(|seconds| (1.5..2.5).contains(&seconds)), "{name}: {error}");
    }
}

#[test]
fn a_clip_that_was_trimmed_without_decoding_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    ffmpeg(
        folder.path(),
        "-f lavfi -i testsrc2=160x120:d=4 -f lavfi -i sine=d=5 -pix_fmt yuv420p -g 25 whole.mp4",
    );
    for name in ["trimmed.mp4", "trimmed.mkv", "trimmed.ts"] {
        ffmpeg(folder.path(), &format!("-ss 1.3 -i whole.mp4 -c copy {name}"));
        let (frames, error) = read_clip(&folder.path().join(name), None);
        assert!((65..=75).contains(&frames.len()) && error.is_none(), "{name}: {} {error:?}", frames.len());
    }
}

#[test]
fn a_mangled_video_ends_and_its_times_advance() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["clip.mp4", "clip.mkv", "clip.avi", "clip.ts", "clip.mjpeg"] {
        ffmpeg(folder.path(), &format!("-f lavfi -i testsrc2=32x32 -frames:v 5 {name}"));
        let path = folder.path().join(name);
        for bytes in mangled(&fs::read(&path).unwrap(), 200) {
            fs::write(&path, bytes).unwrap();
            let (frames, error) = read_clip(&path, None);
            assert!(
                frames.is_sorted_by(|a, b| a.0 < b.0) && (error.is_some() || !frames.is_empty()),
                "{name}"
            );
        }
    }
}
