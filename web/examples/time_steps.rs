//! Times the page's own step natively, for web/bench: `time_steps WIDTH HEIGHT FPS <FRAMES`.
//!
//! It plays raw I420 at its own speed, as the page does, and prints each step's milliseconds.

use std::io::{ErrorKind, Read, stdin};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use roshambot_core::rules::Pose;
use roshambot_web::{Host, Session};
use serde_json::json;

struct Native(Instant);

impl Host for Native {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn send(&mut self, _: Pose) {}
}

fn main() -> anyhow::Result<()> {
    let numbers = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<usize>, _>>()?;
    let [width, height, fps] = numbers[..] else { bail!("usage: time_steps WIDTH HEIGHT FPS <FRAMES") };
    let layout = json!({"format": "I420", "width": width, "height": height, "is_full_range": false});
    let mut session = Session::default();
    let mut host = Native(Instant::now());
    session.answer(br#"{"start": "replay"}"#, &mut host);
    let began = Instant::now();
    for index in 0_u64.. {
        let time = Duration::from_secs_f64(index as f64 / fps as f64);
        sleep(time.saturating_sub(began.elapsed()));
        match stdin().read_exact(session.pixels(width * height + 2 * width.div_ceil(2) * height.div_ceil(2)))
        {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
            read => read?,
        }
        let t_ms = time.as_secs_f64() * 1000.0;
        let request =
            json!({"step": {"layout": layout, "index": index, "t_ms": t_ms, "waited_ms": 0}}).to_string();
        let start = Instant::now();
        let reply = session.answer(request.as_bytes(), &mut host);
        println!("{}", start.elapsed().as_secs_f64() * 1000.0);
        ensure!(!reply.starts_with(r#"{"error""#), reply);
    }
    Ok(())
}
