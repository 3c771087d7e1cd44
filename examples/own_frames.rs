//! Feeds raw grey frames from standard input to a robot, and prints its commands and rounds.
//!
//! ```sh
//! ffmpeg -v error -i fixtures/paper-30.mp4 -vf fps=30,scale=640:480 -pix_fmt gray -f rawvideo - |
//!     cargo run --example own_frames
//! ```

use std::error::Error;
use std::io::{self, ErrorKind, Read, Write};

use roshambot::{Frame, GreyView, Options, Robot, Round, Timestamp};

const WIDTH: usize = 640;
const HEIGHT: usize = 480;
const FPS: f64 = 30.0;

fn main() -> Result<(), Box<dyn Error>> {
    let mut robot = Robot::new(&Options::default())?;
    let mut pixels = vec![0; WIDTH * HEIGHT];
    for index in 0.. {
        match io::stdin().read_exact(&mut pixels) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
            read => read?,
        }
        let picture = GreyView::new(&pixels, WIDTH, HEIGHT).ok_or("too few pixels")?;
        // With a live camera, use its own time stamps.
        let time = Timestamp::from_millis(index as f64 * 1000.0 / FPS);
        let update = robot.watch(Frame { picture, index, time });
        update.round.into_iter().try_for_each(print_round)?;
        if let Some(command) = update.command {
            writeln!(io::stdout(), "frame {}: saw {}, show {}", command.frame, command.seen, command.pose)?;
        }
    }
    robot.finish().into_iter().try_for_each(print_round)?;
    Ok(())
}

fn print_round(round: Round) -> io::Result<()> {
    writeln!(io::stdout(), "human {}, robot {}, winner: {:?}", round.human, round.robot, round.result)
}
