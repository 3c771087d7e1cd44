//! The worker's requests.

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::game::{Game, Host};
use crate::layout::Layout;
use roshambot_booth::delays::millis;
use roshambot_booth::{Control, Source};
use roshambot_core::colour::ColourImage;
use roshambot_core::frame::Frame;
use roshambot_core::time::Timestamp;
use roshambot_render::{Animation, Optics};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Begins a game, in place of any other.
    Start(Source),
    /// Plays the frame in the buffer, which reached the page `waited_ms` ago.
    Step {
        layout: Layout,
        index: u64,
        t_ms: f64,
        waited_ms: f64,
    },
    Control(Control),
    /// Says whether the moves also go to a hand on a serial port.
    HasServos(bool),
    /// Ends a try that is still open when the frames end.
    Finish,
    /// Puts a frame of the built-in throws in the buffer, as I420. The reply is null after the last.
    Render(u64),
}

#[derive(Default)]
pub struct Session {
    game: Option<Game>,
    has_servos: bool,
    pixels: Vec<u8>,
    converted: Option<ColourImage>,
    demo: Option<Animation>,
}

impl Session {
    /// The buffer for a frame.
    pub fn pixels(&mut self, length: usize) -> &mut [u8] {
        self.pixels.resize(length, 0);
        &mut self.pixels
    }

    /// From JSON to JSON, which has only an `error` if the request failed.
    pub fn answer(&mut self, request: &[u8], host: &mut dyn Host) -> String {
        self.carry_out(request, host)
            .unwrap_or_else(|error| json!({"error": format!("{error:#}")}))
            .to_string()
    }

    fn carry_out(&mut self, request: &[u8], host: &mut dyn Host) -> anyhow::Result<Value> {
        let game = self.game.as_mut().context("no game has been started");
        Ok(match serde_json::from_slice(request)? {
            Request::Start(source) => self.game.insert(Game::new(source)?).news(host),
            Request::Step { layout, index, t_ms, waited_ms } => {
                let arrived_ms = millis(host.now()) - waited_ms;
                let picture =
                    layout.view(&mut self.pixels, &mut self.converted).context("the frame is cut short")?;
                let frame = Frame { picture, index, time: Timestamp::from_millis(t_ms) };
                game?.play(frame, arrived_ms, self.has_servos, host)
            }
            Request::Control(control) => game?.control(control, host),
            Request::HasServos(has_servos) => {
                self.has_servos = has_servos;
                Value::Null
            }
            Request::Finish => game?.finish(host),
            Request::Render(index) => self.render(index).into(),
        })
    }

    fn render(&mut self, index: u64) -> Option<Value> {
        // Smaller and slower than the program's, since a phone must render them as it plays.
        let demo = self.demo.get_or_insert_with(|| Animation::demo(Optics::new(480, 360, 60.0)));
        let Frame { picture, time, .. } = (index < demo.frames()).then(|| demo.frame(index))?;
        let [cb, cr] = picture.chroma()?;
        self.pixels.clear();
        for plane in [picture.luma(), cb, cr] {
            (0..plane.height()).for_each(|y| self.pixels.extend(plane.row(y)));
        }
        let length = self.pixels.len();
        Some(
            json!({"width": picture.width(), "height": picture.height(), "t_ms": time.as_millis(), "length": length}),
        )
    }
}
