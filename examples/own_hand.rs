//! Adds a hand that takes a line of five servo angles, and plays photos against it, one a frame.
//!
//! ```sh
//! mkdir frames && ffmpeg -v error -i fixtures/paper-30.mp4 frames/%03d.png
//! cargo run --example own_hand frames/*.png
//! ```

use std::error::Error;
use std::io::{self, Write};

use roshambot::{ColourFrame, ColourImage, Options, Pose, Robot, RobotHand, Timestamp};

const FPS: f64 = 30.0;

/// Standard output stands in for its serial port here.
struct AngleHand<Port>(Port);

impl<Port: Write + Send> RobotHand for AngleHand<Port> {
    fn show(&mut self, pose: Pose) -> io::Result<()> {
        // Thumb first, from 0 (open) to 180 (closed).
        let angles: &[u8] = match pose {
            Pose::Rock => b"180 180 180 180 180\n",
            Pose::Paper => b"0 0 0 0 0\n",
            Pose::Scissors => b"180 0 0 180 180\n",
            Pose::Ready => b"90 90 90 90 90\n",
            Pose::Rest => b"30 30 30 30 30\n",
        };
        self.0.write_all(angles)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut hand = AngleHand(io::stdout());
    let played = play(&mut hand);
    // Whatever happened, no servo is left straining.
    hand.relax()?;
    played
}

fn play(hand: &mut dyn RobotHand) -> Result<(), Box<dyn Error>> {
    let mut robot = Robot::new(&Options::default())?;
    for (path, index) in std::env::args_os().skip(1).zip(0..) {
        let photo = image::open(path)?.into_rgb8();
        let picture = ColourImage::from_rgb(&photo, photo.width() as usize, photo.height() as usize);
        let picture = picture.ok_or("an empty photo")?;
        let time = Timestamp::from_millis(index as f64 * 1000.0 / FPS);
        let (_, shown) = robot.play(ColourFrame { picture: picture.view(), index, time }, hand);
        shown?;
    }
    Ok(())
}
