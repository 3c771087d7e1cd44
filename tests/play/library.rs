use std::io;
use std::time::Duration;

use roshambot::{Frame, GreyView, Mode, Options, Pose, Robot, RobotHand, Round, Seen, Timestamp, Winner};

use roshambot::{Camera, CameraEvent, ColourFrame, ColourImage, Forecast, SerialHand, Vision, Wrist};

use crate::common::{Sandbox, fixture};
use crate::play::grey_clip::GreyClip;

fn frames(clip: &GreyClip) -> impl Iterator<Item = Frame<'_>> {
    clip.frames.iter().zip(0..).map(|(pixels, index)| Frame {
        picture: GreyView::new(pixels, clip.width, clip.height).unwrap(),
        index,
        time: Timestamp::from_millis(index as f64 * 1000.0 / GreyClip::FPS),
    })
}

fn only_round(robot: &mut Robot, clip: &GreyClip) -> Round {
    let mut rounds: Vec<_> = frames(clip).filter_map(|frame| robot.watch(frame).round).collect();
    rounds.extend(robot.finish());
    assert_eq!(rounds.len(), 1);
    rounds[0]
}

/// Notes each pose, and then fails.
struct BrokenHand(Vec<Pose>);

impl RobotHand for BrokenHand {
    fn show(&mut self, pose: Pose) -> io::Result<()> {
        self.0.push(pose);
        Err(io::ErrorKind::NotConnected.into())
    }
}

#[test]
fn a_hand_of_your_own_gets_the_commands_of_replay_even_if_it_fails() {
    let mut robot = Robot::new(&Options::default()).unwrap();
    let mut hand = BrokenHand(Vec::new());
    let mut commands = Vec::new();
    for frame in frames(&GreyClip::paper()) {
        let (update, shown) = robot.play(frame, &mut hand);
        assert_eq!(shown.is_err(), update.command.is_some());
        commands.extend(update.command);
    }
    assert!(
        hand.0.contains(&Pose::Scissors) && hand.0.iter().eq(commands.iter().map(|command| &command.pose))
    );
    let replayed =
        Sandbox::new().run(&["replay", &fixture("paper-small.y4m"), "--json"]).ok().events("command");
    assert_eq!(serde_json::from_value::<Vec<roshambot::Command>>(replayed.into()).unwrap(), commands);
}

#[test]
fn a_hand_with_a_wrist_gets_the_strokes_of_replay_and_is_lowered_after_a_reset() {
    let mut options = Options::default();
    options.camera_delay = Duration::ZERO;
    let mut robot = Robot::new(&options).unwrap();
    let sandbox = Sandbox::new();
    let mut hand = SerialHand::open("sim", Some(&sandbox.write("settings.toml", ""))).unwrap();
    let clip = GreyClip::paper();
    let turns = frames(&clip).filter_map(|frame| Some((frame.index, robot.play(frame, &mut hand).0.wrist?)));
    let turns: Vec<_> = turns.map(|(frame, to)| (frame.into(), to.name().into())).collect();
    let replayed = sandbox.run(&["replay", &fixture("paper-small.y4m"), "--json"]).ok().events("wrist");
    let replayed: Vec<_> =
        replayed.iter().map(|event| (event["frame"].clone(), event["to"].clone())).collect();
    assert!(turns.len() >= 4 && replayed == turns, "{turns:?}");

    robot.reset();
    let mut frames = frames(&clip);
    frames.find(|&frame| robot.play(frame, &mut hand).0.wrist == Some(Wrist::Up)).unwrap();
    robot.reset();
    assert_eq!(robot.play(frames.next().unwrap(), &mut hand).0.wrist, Some(Wrist::Down));
}

#[test]
fn the_forecast_counts_the_strokes_and_names_the_shape_before_it_lands() {
    let mut robot = Robot::new(&Options::default()).unwrap();
    let updates: Vec<_> = frames(&GreyClip::paper()).map(|frame| robot.watch(frame)).collect();
    let commit = updates.iter().find(|update| update.command.is_some_and(|sent| sent.pose == Pose::Scissors));
    let commit = commit.unwrap();
    let forecast: Forecast = commit.forecast.unwrap();
    assert_eq!(forecast.frame, commit.command.unwrap().frame);
    assert!(forecast.paper > forecast.rock.max(forecast.scissors), "{forecast:?}");
    assert!(forecast.strokes > 1.0 && forecast.lands_in_ms > 0.0, "{forecast:?}");
    assert!(updates.iter().filter_map(|update| update.forecast).any(|forecast| forecast.wind_up > 0.5));
}

#[test]
fn a_robot_can_be_used_again_and_on_another_thread() {
    let mut robot = Robot::new(&Options::default()).unwrap();
    let first = only_round(&mut robot, &GreyClip::paper());
    assert_eq!((first.human, first.result), (Seen::Paper, Winner::Robot));
    assert_eq!(std::thread::spawn(move || only_round(&mut robot, &GreyClip::paper())).join().unwrap(), first);
}

#[test]
fn a_fair_robot_does_not_peek_but_learns_a_habit() {
    let mut clip = GreyClip::paper();
    let mut options = Options::default();
    // The last stroke is enough to keep time by, and half the work.
    clip.frames.drain(..42);
    options.mode = Mode::Fair;
    let mut robots = (0..8).map(|seed| {
        options.seed = Some(seed);
        Robot::new(&options).unwrap()
    });
    let mut loser =
        robots.find_map(|mut robot| (only_round(&mut robot, &clip).result != Winner::Robot).then_some(robot));
    let results: Vec<_> = (0..20).map(|_| only_round(loser.as_mut().unwrap(), &clip).result).collect();
    assert!(results[10..].iter().filter(|&&result| result == Winner::Robot).count() >= 8, "{results:?}");
}

#[test]
fn colour_frames_play_a_round_too() {
    let clip = GreyClip::paper();
    let mut robot = Robot::new(&Options::default()).unwrap();
    let mut rounds = Vec::new();
    for Frame { picture, index, time } in frames(&clip) {
        let rgb: Vec<u8> = picture.array().iter().flat_map(|&grey| [grey; 3]).collect();
        let picture = ColourImage::from_rgb(&rgb, clip.width, clip.height).unwrap();
        rounds.extend(robot.watch(ColourFrame { picture: picture.view(), index, time }).round);
    }
    rounds.extend(robot.finish());
    assert!(rounds.iter().map(|round| round.human).eq([Seen::Paper]), "{rounds:?}");
}

#[test]
fn vision_alone_gives_the_box_and_the_shape() {
    let clip = GreyClip::paper();
    let sighting = Vision::new(None).unwrap().look(frames(&clip).last().unwrap().picture);
    let [left, top, right, bottom] = sighting.hand.unwrap();
    assert!(sighting.seen == Seen::Paper && left < right && top < bottom, "{sighting:?}");
}

#[test]
fn a_camera_alone_lends_the_frames_of_its_source_up_to_the_last() {
    let clip = GreyClip::paper();
    let mut camera = Camera::open(&fixture("paper-small.y4m")).unwrap();
    let mut last = 0;
    while let Some(event) = camera.wait().unwrap() {
        if let CameraEvent::Frame { frame, .. } = event {
            last = frame.index as usize;
            assert!(frame.picture.luma().array().iter().eq(&clip.frames[last]));
        }
    }
    assert_eq!(last + 1, clip.frames.len());
    assert!(Camera::open("absent.y4m").unwrap_err().to_string().contains("absent.y4m"));
}

#[test]
#[cfg(unix)]
fn a_serial_hand_alone_writes_what_its_settings_say() {
    // The library reads the user's configuration, so this runs again in a process with a home of its own.
    if std::env::var_os("IS_SANDBOXED").is_none() {
        let home = Sandbox::new();
        let name = "play::library::a_serial_hand_alone_writes_what_its_settings_say";
        let mut again = home.command_of(std::env::current_exe().unwrap(), &["--exact", name]);
        again.env("IS_SANDBOXED", "1");
        return assert!(crate::common::Running::start(again).finish().ok().stdout.contains("1 passed"));
    }
    let (mut far, near) = serialport::TTYPort::pair().unwrap();
    let sandbox = Sandbox::new();
    let settings =
        sandbox.write("hand.toml", "[hands.custom]\nboot_ms = 0\nrock = 'R'\npaper = 'P'\nscissors = 'S'");
    let port = format!("custom:{}", serialport::SerialPort::name(&near).unwrap());
    let mut hand = SerialHand::open(&port, Some(&settings)).unwrap();
    hand.show(Pose::Scissors).unwrap();
    let mut byte = [0];
    crate::common::wait_for("the pose", || io::Read::read_exact(&mut far, &mut byte).ok());
    assert_eq!(&byte, b"S");
    assert!(SerialHand::open("claw", None).unwrap_err().to_string().contains("not a kind of hand"));
}

#[test]
fn a_bad_option_is_named() {
    let error = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        Robot::new(&options).unwrap_err().to_string()
    };
    assert!(error(|options| options.certainty = f32::NAN).contains("certainty"));
    assert!(error(|options| options.strokes = 1).contains("strokes"));
    assert!(error(|options| options.play_area = [0.0, 0.0, 640.0, 480.0]).contains("play_area"));
    assert!(error(|options| options.models = Some("no-such-folder".into())).contains("no-such-folder"));
}
