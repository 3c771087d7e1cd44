//! The binary against emulated hands on pseudo-terminals.

#![cfg(target_os = "linux")]

mod calibrate;
mod custom;
mod play;
mod wrist;

use roshambot_emulator::{KINDS, Rig, until};

use crate::common::Sandbox;

#[test]
fn list_names_every_kind() {
    let listed = Sandbox::new().run(&["hand", "list"]).ok().stdout;
    for kind in KINDS.into_iter().chain(["sim"]) {
        assert!(listed.contains(&format!("\n  {kind} ")), "{listed}");
    }
}

#[test]
fn test_cycles_the_poses_within_the_stored_limits_and_relaxes() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("firmata");
    let settings = "hand = 'leap:nowhere'\n[hands.firmata]\ncalibrated = true\nindex = { pin = 7, open = 1800, closed = 900, ready = 1000 }";
    sandbox.write("roshambot.toml", settings);
    let run = sandbox.run(&["hand", "test", "--hold-ms=0", "--json", "--hand", &rig.spec()]).ok();
    assert_eq!(run.events("connected")[0]["device"], "Firmata, protocol 2.5");
    assert_eq!(run.events("pose").len(), 4);
    until("a limp hand", || rig.goals().is_empty());
    let mut index: Vec<_> =
        rig.board().device.moves.iter().filter(|(pin, _)| *pin == 7).map(|step| step.1).collect();
    index.dedup();
    assert_eq!(index, [1000, 900, 1800]);
}

#[test]
fn a_port_that_cannot_be_opened_gets_its_remedy() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("native");
    let test = |hand: &str| sandbox.run(&["hand", "test", "--hand", hand]);
    test("native:./nowhere").fails(1, "does not exist; check the hand's USB cable");
    sandbox.write("notes.txt", "kept");
    test("native:./notes.txt").fails(1, "is not a serial port");
    assert_eq!(std::fs::read(sandbox.path("notes.txt")).unwrap(), b"kept");
    test("dextra").fails(2, "--hand dextra:PORT");
    test("claw").fails(2, "`claw` is not a kind of hand");

    let _holder = sandbox.spawn(&["hand", "test", "--cycles", "999", "--hand", &rig.spec()]);
    until("the first command", || !rig.board().received.is_empty());
    test(&rig.spec()).fails(1, "is busy; close the program that holds it");
}

#[test]
fn a_mistake_in_the_settings_is_wrong_usage_and_a_missing_file_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.run(&["hand", "test", "--settings", "gone.toml"]).fails(1, "gone.toml does not exist");
    sandbox.write("roshambot.toml", "[hands.native]\ntravel = 80");
    sandbox
        .run(&["hand", "test"])
        .fails(2, "line 2: `hands.native.travel` is not a setting; did you mean `travel_ms`?");
    sandbox.write("roshambot.toml", "#".repeat(100_000));
    sandbox.run(&["hand", "test"]).fails(2, "over 64 KiB");
}

#[test]
fn the_udev_rules_cover_every_usb_vendor_that_a_hand_is_looked_for_behind() {
    let rules = include_str!("../../packaging/70-roshambot.rules");
    for kind in roshambot_hands::HandKind::all() {
        for vendor in kind.make().usb_vendors {
            assert!(rules.contains(&format!("{vendor:04x}")), "{kind}: {vendor:04x}");
        }
    }
}

#[test]
fn a_stored_position_past_the_makers_limit_is_used_and_warned_of() {
    let sandbox = Sandbox::new();
    let rig = Rig::new("lsc");
    sandbox.write("roshambot.toml", "[hands.lsc]\ntravel_ms = 1\nring.closed = 700");
    let run = sandbox.run(&["hand", "test", "--hold-ms=0", "--hand", &rig.spec()]).ok();
    assert!(run.stderr.contains("`hands.lsc.ring` goes to 700"), "{}", run.stderr);
    until("the fist", || rig.board().device.moves.contains(&(4, 700)));
}
