//! Network streams, GStreamer pipelines and vendors' cameras, through OpenCV.

use std::time::Instant;

use opencv::core::Vector;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::buffer::Buffer;
use super::health::Condition;
use super::modes::Wish;
use super::pipe::Pace;
use super::source::{Description, Fault, Grab, Shot, Source};
use super::video::Converter;

/// OpenCV would otherwise wait 30 seconds for a camera that has gone.
const TIMEOUTS: [i32; 4] =
    [videoio::CAP_PROP_OPEN_TIMEOUT_MSEC, 10_000, videoio::CAP_PROP_READ_TIMEOUT_MSEC, 3000];

pub(super) struct Stream {
    video: VideoCapture,
    converter: Converter,
    description: Description,
    pace: Option<Pace>,
}

impl Stream {
    /// `address` is a URL, a GStreamer pipeline, a device path or an index.
    pub fn open(address: &str, wish: Wish) -> Result<Self, Fault> {
        let name = without_secrets(address);
        let video = connect(address, wish).ok().filter(|video| video.is_opened().unwrap_or(false));
        let video = video.ok_or_else(|| {
            Fault::new(
                Condition::Waiting,
                format!("cannot open {name}; check the address, and that it is sending"),
            )
        })?;
        let get = |property| video.get(property).ok().filter(|value| (1.0..1e9).contains(value));
        let description = Description {
            name,
            format: "OpenCV".into(),
            width: get(videoio::CAP_PROP_FRAME_WIDTH).unwrap_or_default() as usize,
            height: get(videoio::CAP_PROP_FRAME_HEIGHT).unwrap_or_default() as usize,
            requested_fps: wish.fps,
            // A stream that states no rate reports its 90 kHz clock.
            granted_fps: get(videoio::CAP_PROP_FPS).filter(|&fps| fps <= 10_000.0),
            // Only a file behind a URL knows its length, and it ends like a file.
            reconnects: get(videoio::CAP_PROP_FRAME_COUNT).is_none(),
            ..Description::default()
        };
        Ok(Self { video, converter: Converter::default(), description, pace: None })
    }
}

fn connect(address: &str, wish: Wish) -> opencv::Result<VideoCapture> {
    if address.contains(" !") {
        return VideoCapture::from_file(address, videoio::CAP_GSTREAMER);
    }
    if address.contains("://") {
        return VideoCapture::from_file_with_params(
            address,
            videoio::CAP_FFMPEG,
            &Vector::from_slice(&TIMEOUTS),
        );
    }
    let interface = if cfg!(target_os = "linux") { videoio::CAP_V4L2 } else { videoio::CAP_ANY };
    let mut video = match address.parse() {
        Ok(index) => VideoCapture::new(index, videoio::CAP_ANY)?,
        Err(_) => VideoCapture::from_file(address, interface)?,
    };
    if let Some((width, height)) = wish.size {
        video.set(videoio::CAP_PROP_FRAME_WIDTH, width.into())?;
        video.set(videoio::CAP_PROP_FRAME_HEIGHT, height.into())?;
    }
    if let Some(fps) = wish.fps {
        video.set(videoio::CAP_PROP_FPS, fps)?;
    }
    Ok(video)
}

/// Messages reach logs and the booth's screen, so a URL loses its password and its query.
fn without_secrets(address: &str) -> String {
    let Some((scheme, rest)) = address.split_once("://") else { return format!("camera {address}") };
    let rest = rest.rsplit_once('@').map_or(rest, |(_, host)| host);
    format!("{scheme}://{}", rest.split('?').next().unwrap_or(rest))
}

impl Source for Stream {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        let Description { name, reconnects, granted_fps, .. } = &self.description;
        let asked = Instant::now();
        if !self.video.grab().unwrap_or(false) {
            let message = format!("{name} has stopped sending; check its cable or the network");
            return if *reconnects { Err(Fault::new(Condition::Unplugged, message)) } else { Ok(Grab::End) };
        }
        let mut shot = Shot::now();
        if let Err(error) = self.converter.retrieve(&mut self.video) {
            let condition = if *reconnects { Condition::Waiting } else { Condition::Failed };
            return Err(Fault::new(condition, format!("cannot play {name}: {error:#}")));
        }
        buffer.copy_from(self.converter.view()?);
        if let Some(fps) = granted_fps.filter(|_| !reconnects) {
            shot = Pace::apply(&mut self.pace, fps, asked, shot);
        }
        Ok(Grab::Frame(shot))
    }
}
