use image::GrayImage;

use crate::common::{Sandbox, fixture};
use crate::play::grey_clip::GreyClip;

fn photos() -> Sandbox {
    let sandbox = Sandbox::new();
    let clip = GreyClip::paper();
    let width = clip.width as u32;
    let height = clip.height as u32;
    // Frame 68 is a tenth of a second after the throw has landed.
    GrayImage::from_raw(width, height, clip.frames[68].clone())
        .unwrap()
        .save(sandbox.path("hand.png"))
        .unwrap();
    GrayImage::new(width, height).save(sandbox.path("dark \"room\".png")).unwrap();
    sandbox
}

#[test]
fn each_photo_gets_a_line_in_order() {
    let lines = photos().run(&["classify", "--json", "hand.png", "dark \"room\".png"]).ok().json();
    let [hand, dark] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!((hand["file"].as_str(), hand["shape"].as_str()), (Some("hand.png"), Some("paper")));
    let [x0, y0, x1, y1]: [u32; 4] = serde_json::from_value(hand["box"].clone()).unwrap();
    assert!(x0 < x1 && x1 <= 160 && y0 < y1 && y1 <= 120, "{hand}");
    assert!((0.0..=1.0).contains(&hand["confidence"].as_f64().unwrap()));
    assert_eq!((dark["file"].as_str(), dark["shape"].as_str()), (Some("dark \"room\".png"), Some("none")));
    assert!(dark["box"].is_null());
}

#[test]
fn an_unreadable_file_fails_alone() {
    let sandbox = photos();
    sandbox.write("notes.jpg", "not a photo");
    let lines =
        sandbox.run(&["classify", "--json", "gone.jpg", "notes.jpg", "hand.png"]).fails(1, "2 of 3").json();
    let failed: Vec<_> = lines.iter().map(|line| line["error"].is_string()).collect();
    assert_eq!(failed, [true, true, false]);
    let text = sandbox.run(&["classify", "notes.jpg", "hand.png"]).fails(1, "notes.jpg").stdout;
    assert!(text.starts_with("hand.png: ") && text.lines().count() == 1, "{text}");
}

#[test]
fn a_stored_model_of_version_1_still_runs() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/formats/model-v1");
    let lines = photos().run(&["classify", "--json", "--model", model, "hand.png"]).ok().json();
    // These networks see scissors everywhere, and the built-in ones see paper here.
    assert_eq!(lines[0]["shape"], "scissors");
}

#[test]
fn a_stored_model_of_version_2_still_wins() {
    let model = fixture("formats/model-v2");
    let clip = fixture("paper-small.y4m");
    let rounds = Sandbox::new().run(&["replay", &clip, "--json", "--model", &model]).ok().events("round");
    let [round] = &rounds[..] else { panic!("{rounds:?}") };
    assert_eq!((round["human"].as_str(), round["result"].as_str()), (Some("paper"), Some("robot")));
}
