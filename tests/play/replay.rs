use crate::common::{Running, Sandbox, fixture};
use crate::play::grey_clip::GreyClip;
use crate::play::native::calibrated_board;

#[test]
fn a_throw_is_beaten_the_same_way_on_every_run_and_from_a_pipe() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    let first = sandbox.run(&["replay", &clip, "--json"]).ok();
    let rounds = first.events("round");
    let [round] = &rounds[..] else { panic!("{rounds:?}") };
    assert_eq!(
        ["human", "robot", "result"].map(|key| round[key].as_str().unwrap()),
        ["paper", "scissors", "robot"]
    );
    let [lead, arrival, fingers] =
        ["lead_ms", "arrival_ms", "finger_lead_ms"].map(|key| round[key].as_f64().unwrap());
    assert!(arrival > 0.0 && (lead - arrival - fingers).abs() < 0.11, "{round}");
    assert_eq!(sandbox.run(&["replay", &clip, "--json"]).ok().stdout, first.stdout);
    assert_eq!(
        sandbox.run_with_input(&["replay", "-", "--json"], GreyClip::paper().bytes()).ok().stdout,
        first.stdout
    );

    let text = sandbox.run(&["replay", &clip]).ok().stdout;
    assert!(
        text.contains("robot wins") && text.ends_with("1 round: robot 1, human 0, tie 0, void 0\n"),
        "{text}"
    );
}

#[test]
fn a_decision_never_uses_a_later_frame() {
    let commands = |clip: &GreyClip| {
        Sandbox::new().run_with_input(&["replay", "-", "--json"], clip.bytes()).ok().events("command")
    };
    let mut clip = GreyClip::paper();
    let whole = commands(&clip);
    let answer = whole.iter().position(|command| command["move"] == "scissors").unwrap();
    clip.frames.truncate(whole[answer]["frame"].as_u64().unwrap() as usize + 1);
    assert_eq!(commands(&clip), whole[..=answer]);
}

#[test]
fn every_command_reaches_the_hand_in_order_and_it_ends_limp() {
    let sandbox = Sandbox::new();
    let rig = calibrated_board(&sandbox);
    let run = sandbox.run(&["replay", &fixture("paper-small.y4m"), "--json", "--hand", &rig.spec()]).ok();
    assert!(rig.poses().count("scissors") > 0);
    rig.poses().check_order(&run.json());
    crate::common::wait_for("a limp hand", || rig.poses().held.is_none().then_some(()));
}

#[test]
fn a_clip_cut_short_gives_its_round_and_then_an_error() {
    let sandbox = Sandbox::new();
    let bytes = GreyClip::paper().bytes();
    // It ends within frame 70, while the round is still open.
    sandbox.write("cut.y4m", &bytes[..70 * (160 * 120 + 6) + 1000]);
    let rounds = sandbox.run(&["replay", "cut.y4m", "--json"]).fails(1, "cut.y4m").events("round");
    assert!(rounds.len() == 1 && rounds[0]["human"] == "paper", "{rounds:?}");
}

#[test]
fn mistakes_are_named_with_the_right_status() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    sandbox.write("empty.mp4", "");
    let gone = format!("native:{}", sandbox.path("gone").display());
    for (args, status, named) in [
        (&["gone.mp4"][..], 1, "gone.mp4"),
        (&["empty.mp4"], 1, "empty"),
        (&[&clip, "--hand", &gone], 1, "gone"),
        (&[&clip, "--model", "nowhere"], 1, "nowhere"),
        (&[&clip, "--hand", "claw"], 2, "claw"),
        (&[&clip, "--certainty", "50"], 2, "from 0 to 1"),
        (&[&clip, "--fps", "0"], 2, "frame rate"),
    ] {
        assert_eq!(sandbox.run(&[&["replay", "--json"], args].concat()).fails(status, named).stdout, "");
    }
}

#[test]
fn flags_override_the_settings_file() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    let events = |flags: &[&str]| sandbox.run(&[&["replay", &clip, "--json"], flags].concat()).ok().stdout;
    let throw = events(&[]);
    let react = events(&["--mode", "react"]);
    assert_ne!(throw, react);
    sandbox.write("roshambot.toml", "version = 1\nmode = \"react\"\n");
    assert_eq!((events(&["--mode", "throw"]), events(&[])), (throw, react));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::new();
    for args in [&["replay", &fixture("paper-small.y4m"), "--json"][..], &["demo", "--json"]] {
        let mut command = sandbox.command(args);
        command.stdout(std::io::pipe().unwrap().1);
        let stderr = Running::start(command).finish().ok().stderr;
        assert!(stderr.lines().all(|line| line.starts_with("roshambot: camera ready")), "{stderr}");
    }
}

#[test]
fn a_clock_that_is_slightly_off_moves_no_command_by_more_than_a_frame() {
    let sandbox = Sandbox::new();
    let clip = fixture("paper-small.y4m");
    let commands = |fps: f64| {
        let events =
            sandbox.run(&["replay", &clip, "--json", "--fps", &fps.to_string()]).ok().events("command");
        Vec::from_iter(events.iter().map(|one| (one["move"].clone(), one["frame"].as_u64().unwrap())))
    };
    let exact = commands(30.0);
    assert!(exact.len() >= 2, "{exact:?}");
    for off in [29.999, 30.001].map(commands) {
        let agree =
            exact.iter().zip(&off).all(|(one, other)| one.0 == other.0 && one.1.abs_diff(other.1) <= 1);
        assert!(agree && exact.len() == off.len(), "{exact:?} became {off:?}");
    }
}
