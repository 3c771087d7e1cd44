//! A stream at a URL.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ffmpeg_next::{Dictionary, format};

use super::backlog::Backlog;
use super::modes::Wish;
use super::pipe::Pace;
use super::source::{Condition, Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::Buffer;
use crate::footage::decoder::Decoder;
use crate::footage::ffmpeg;

/// How long a camera may take to answer, and then over each frame.
const OPENING: Duration = Duration::from_secs(10);
const READING: Duration = Duration::from_secs(3);

/// When FFmpeg is to give up the call that it is in.
struct Deadline {
    origin: Instant,
    millis: AtomicU64,
}

impl Deadline {
    fn allow(&self, span: Duration) {
        self.millis.store((self.origin.elapsed() + span).as_millis() as u64, Ordering::Relaxed);
    }

    fn has_passed(&self) -> bool {
        self.origin.elapsed() > Duration::from_millis(self.millis.load(Ordering::Relaxed))
    }
}

pub(super) struct Network {
    decoder: Decoder,
    deadline: Arc<Deadline>,
    description: Description,
    /// The decoder is at a frame that has not been given yet.
    is_ahead: bool,
    last_ms: Option<f64>,
    backlog: Backlog,
    pace: Option<Pace>,
}

impl Network {
    pub fn open(url: &str, wish: Wish) -> Result<Self, Fault> {
        ffmpeg::start();
        let name = without_secrets(url);
        let deadline = Arc::new(Deadline { origin: Instant::now(), millis: AtomicU64::new(0) });
        deadline.allow(OPENING);
        let watched = Arc::clone(&deadline);
        let mut options = Dictionary::new();
        options.set("rtsp_flags", "prefer_tcp");
        let url = url.replace('\0', "%00");
        let input = format::input_with_interrupt_and_dictionary(&url, move || watched.has_passed(), options);
        let opened = input.map_err(Into::into).and_then(|input| Decoder::open(input, true));
        let mut decoder = opened.map_err(|error| {
            let message = format!("cannot open {name}: {error}; check the address, and that it is sending");
            Fault::new(Condition::Waiting, message)
        })?;
        if decoder.is_photo_format() && !decoder.advance() {
            return Err(if deadline.has_passed() { stopped(&name) } else { one_picture(&name) });
        }
        // Only a file behind a URL knows its length, and it ends like a file.
        let reconnects = decoder.length().is_none() || decoder.is_photo_format();
        let granted_fps = decoder.stated_fps();
        let picture = decoder.picture()?;
        let description = Description {
            name,
            backend: "opencv",
            format: "FFmpeg".into(),
            width: picture.width(),
            height: picture.height(),
            requested_fps: wish.fps,
            granted_fps,
            reconnects,
            ..Description::default()
        };
        let backlog = Backlog::of_a_live_source();
        Ok(Self { decoder, deadline, description, is_ahead: true, last_ms: None, backlog, pace: None })
    }

    fn end(&self) -> Result<Grab, Fault> {
        let name = &self.description.name;
        let flaws = self.decoder.flaws;
        if self.description.reconnects {
            Err(stopped(name))
        } else if flaws.damaged > 0 || flaws.torn || flaws.broken_off {
            let message = format!("{name} was damaged or broke off; download it, and use `roshambot replay`");
            Err(Fault::new(Condition::Failed, message))
        } else {
            Ok(Grab::End)
        }
    }
}

impl Source for Network {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let asked = Instant::now();
        self.deadline.allow(READING);
        if !std::mem::take(&mut self.is_ahead) && !self.decoder.advance() {
            return self.end();
        }
        let Description { name, reconnects, granted_fps, .. } = &self.description;
        let shot = Shot { after_cut: self.decoder.after_cut, ..Shot::now() };
        let stored_ms = self.decoder.stored_ms();
        let step_ms =
            stored_ms.zip(std::mem::replace(&mut self.last_ms, stored_ms)).map(|(now, last)| now - last);
        let step = step_ms.and_then(|step_ms| Duration::try_from_secs_f64(step_ms / 1000.0).ok());
        let grab = match granted_fps.filter(|_| !reconnects) {
            Some(fps) => Grab::Frame(Pace::apply(&mut self.pace, fps, asked, shot)),
            None => self.backlog.sift(shot, step),
        };
        if matches!(grab, Grab::Frame(_)) {
            buffer.copy_from(self.decoder.picture().map_err(|error| {
                let condition = if *reconnects { Condition::Waiting } else { Condition::Failed };
                Fault::new(condition, format!("cannot play {name}: {error:#}"))
            })?);
        }
        Ok(grab)
    }
}

fn stopped(name: &str) -> Fault {
    Fault::new(Condition::Unplugged, format!("{name} has stopped sending; check its cable or the network"))
}

fn one_picture(name: &str) -> Fault {
    let message = format!(
        "cannot play {name}: this is one picture, not a stream; give --camera the camera's stream address \
         (RTSP or MJPEG) in place of its snapshot address"
    );
    Fault::new(Condition::Failed, message)
}

/// Messages reach logs and the booth's screen, so a URL loses its password and its query.
pub(super) fn without_secrets(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return format!("camera {address}") };
    let rest = rest.rsplit_once('@').map_or(rest, |(_, host)| host);
    format!("{scheme}://{}", rest.split('?').next().unwrap_or(rest))
}
