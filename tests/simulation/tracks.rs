use std::fs;

use crate::common::{Sandbox, fixture};
use crate::simulation::run;

fn stored() -> String {
    fs::read_to_string(fixture("formats/tracks-v1.jsonl")).unwrap()
}

#[test]
fn a_clips_tracks_give_the_events_of_its_replay() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    for mode in ["throw", "react", "fair"] {
        sandbox.write("tracks", sandbox.run(&["tracks", &clip, "--mode", mode]).ok().stdout);
        let from_tracks = run(&sandbox, &format!("tracks --play tracks --mode {mode}")).ok().json();
        let replayed = sandbox.run(&["replay", &clip, "--json", "--mode", mode]).ok().json();
        assert!(from_tracks.len() >= 3 && from_tracks.len() == replayed.len(), "{from_tracks:?}");
        for (event, replayed) in from_tracks.iter().zip(&replayed) {
            event.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&replayed[key], value));
        }
    }
}

#[test]
fn a_recordings_tracks_keep_its_tuning_and_its_plan() {
    let sandbox = Sandbox::new();
    let frames = fs::read(fixture("paper-small.y4m")).unwrap();
    let play = "play --camera - --record kept --mode react --outcome lose".split(' ').collect::<Vec<_>>();
    sandbox.run_with_input(&play, frames).ok();
    let tracks = run(&sandbox, "tracks kept").ok().stdout;
    let from_tracks = sandbox.run_with_input(&["tracks", "--play", "-"], tracks).ok().events("command");
    assert!(from_tracks.iter().any(|command| command["move"] == "scissors"), "it loses to the fist");
    assert_eq!(from_tracks, run(&sandbox, "replay kept --json").ok().events("command"));
}

#[test]
fn a_clips_pictures_are_its_planes() {
    let sandbox = Sandbox::new();
    let frame = format!("FRAME\n{}bbbbrrrr", "y".repeat(16));
    sandbox.write("clip.y4m", format!("YUV4MPEG2 W4 H4 F30:1 C420jpeg XCOLORRANGE=FULL\n{frame}{frame}"));
    let planes = format!("P5 4 4 255\n{}P5 2 2 255\nbbbbP5 2 2 255\nrrrr", "y".repeat(16));
    assert_eq!(run(&sandbox, "tracks clip.y4m --pictures").ok().stdout.trim_end(), planes.repeat(2));
}

#[test]
fn rendered_tracks_score_as_their_clips_do() {
    let sandbox = Sandbox::new();
    let clips = "simulate --kind lead-in,rematch --clips 6 --fps 60";
    sandbox.write("tracks", run(&sandbox, &format!("{clips} --tracks")).ok().stdout);
    let from_tracks = run(&sandbox, "simulate --from-tracks tracks --json").ok().json();
    assert_eq!(from_tracks.last().unwrap()["clips"], 9);
    assert_eq!(from_tracks, run(&sandbox, &format!("{clips} --json")).ok().json());
}

#[test]
fn the_sample_of_version_1_plays_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let windows = format!("\u{FEFF}{}\r\n", stored().replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [stored().into_bytes(), windows.into_bytes(), utf16] {
        sandbox.write("tracks", bytes);
        let rounds = run(&sandbox, "tracks --play tracks").ok().events("round");
        assert!(rounds.len() == 1 && rounds[0]["human"] == "paper", "{rounds:?}");
    }
}

#[test]
fn bad_tracks_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let good = stored();
    let (header, samples) = good.split_once('\n').unwrap();
    for (text, status, named) in [
        (String::new(), 2, "empty"),
        (samples.to_owned(), 2, "line 1 is a sample with no header"),
        (format!("{header}\n{}", &samples[..30]), 2, "line 2 is no header or sample"),
        (good.clone() + samples, 2, "goes back in time"),
        (r#"{"tracks": 2, "plans": 1}"#.to_owned(), 2, "tuning or plans"),
        ("x".repeat(17 << 20), 2, "longer than 16 MiB"),
        (r#"{"tracks": 3}"#.to_owned(), 1, "version 3"),
    ] {
        sandbox.write("tracks", text);
        run(&sandbox, "tracks --play tracks").fails(status, named);
    }
    sandbox.write("tracks", good);
    run(&sandbox, "simulate --from-tracks tracks").fails(2, "tracks --play");
    run(&sandbox, "simulate --backdrops .").fails(1, "no JPEG photo");
}
