//! GStreamer pipelines and vendors' cameras, through OpenCV.

use std::time::Instant;

use anyhow::{Context, ensure};
use opencv::core::{self, CV_8U, Mat, Size};
use opencv::imgproc;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::backlog::Backlog;
use super::modes::Wish;
use super::network::without_secrets;
use super::pipe::Pace;
use super::source::{Condition, Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::Buffer;
use crate::footage::frames::check_frame_size;
use roshambot_core::colour::ColourView;
use roshambot_core::picture::GreyView;

/// Turns OpenCV's frames into Y'CbCr, in buffers that are reused.
#[derive(Default)]
struct Converter {
    decoded: Mat,
    /// Whether frames of two channels are UYVY and not YUYV, if the pipeline says. OpenCV does not.
    is_uyvy: Option<bool>,
    /// Luma, alone or in YUYV.
    packed: Mat,
    half_bgr: Mat,
    half_ycrcb: Mat,
}

impl Converter {
    fn of(address: &str) -> Self {
        let uyvy = address.rfind("UYVY");
        let yuyv = address.rfind("YUY2");
        Self { is_uyvy: uyvy.or(yuyv).map(|_| uyvy > yuyv), ..Self::default() }
    }

    /// Fetches the frame that `video` has grabbed.
    fn retrieve(&mut self, video: &mut VideoCapture) -> anyhow::Result<ColourView<'_>> {
        ensure!(
            video.retrieve(&mut self.decoded, 0)? && !self.decoded.empty() && self.decoded.depth() == CV_8U,
            "OpenCV cannot convert its colours; ask for another format"
        );
        self.convert()
    }

    fn convert(&mut self) -> anyhow::Result<ColourView<'_>> {
        let width = self.decoded.cols() as usize;
        let height = self.decoded.rows() as usize;
        check_frame_size(width, height)?;
        let channels = self.decoded.channels();
        if channels <= 2 {
            self.decoded.copy_to(&mut self.packed)?;
        } else {
            imgproc::cvt_color_def(&self.decoded, &mut self.packed, imgproc::COLOR_BGR2GRAY)?;
        }
        let remedy =
            "the order of its colours is unknown; put `videoconvert ! video/x-raw,format=BGR` before appsink";
        if channels == 2 && self.is_uyvy.context(remedy)? {
            self.packed.data_bytes_mut()?.chunks_exact_mut(2).for_each(|pair| pair.swap(0, 1));
        }
        let half = [width, height].map(|side| side.div_ceil(2));
        let picture = match channels {
            1 => GreyView::new(self.packed.data_bytes()?, width, height).map(ColourView::from),
            2 => ColourView::from_yuyv(self.packed.data_bytes()?, width, height, 2 * width),
            _ => {
                imgproc::resize_def(
                    &self.decoded,
                    &mut self.half_bgr,
                    Size::new(half[0] as i32, half[1] as i32),
                )?;
                imgproc::cvt_color_def(&self.half_bgr, &mut self.half_ycrcb, imgproc::COLOR_BGR2YCrCb)?;
                let luma = GreyView::new(self.packed.data_bytes()?, width, height);
                let ycrcb = self.half_ycrcb.data_bytes()?;
                let chroma =
                    |first| GreyView::with_layout(ycrcb.get(first..)?, half[0], half[1], 3 * half[0], 3);
                luma.and_then(|luma| ColourView::new(luma, chroma(2)?, chroma(1)?))
            }
        };
        picture.context("a frame is empty")
    }
}

pub(super) struct Stream {
    video: VideoCapture,
    converter: Converter,
    description: Description,
    backlog: Backlog,
    pace: Option<Pace>,
}

impl Stream {
    /// `address` is a GStreamer pipeline, a device path or an index.
    pub fn open(address: &str, wish: Wish) -> Result<Self, Fault> {
        // OpenCV logs to standard output.
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
        let name = without_secrets(address);
        let video = connect(address, wish).ok().filter(|video| video.is_opened().unwrap_or(false));
        let video = video.ok_or_else(|| {
            let remedy = if address.contains(" !") {
                "its source is missing, or its elements agree on no format; gst-launch-1.0 says which"
            } else {
                "check the address, and that it is sending"
            };
            Fault::new(Condition::Waiting, format!("cannot open {name}; {remedy}"))
        })?;
        let get = |property| video.get(property).ok().filter(|value| (1.0..1e9).contains(value));
        let code = video.get(videoio::CAP_PROP_FOURCC).unwrap_or_default();
        let format = wish.format.filter(|format| f64::from(format.fourcc()) == code);
        let description = Description {
            name,
            backend: "opencv",
            format: format.map_or("OpenCV".into(), |format| format.to_string()),
            width: get(videoio::CAP_PROP_FRAME_WIDTH).unwrap_or_default() as usize,
            height: get(videoio::CAP_PROP_FRAME_HEIGHT).unwrap_or_default() as usize,
            requested_fps: wish.fps,
            // A stream that states no rate reports its 90 kHz clock.
            granted_fps: get(videoio::CAP_PROP_FPS).filter(|&fps| fps <= 10_000.0),
            // Only a file in a pipeline knows its length, and it ends like a file.
            reconnects: get(videoio::CAP_PROP_FRAME_COUNT).is_none(),
            ..Description::default()
        };
        Ok(Self {
            video,
            converter: Converter::of(address),
            description,
            backlog: Backlog::of_a_live_source(),
            pace: None,
        })
    }
}

fn connect(address: &str, wish: Wish) -> opencv::Result<VideoCapture> {
    if address.contains(" !") {
        return VideoCapture::from_file(address, videoio::CAP_GSTREAMER);
    }
    let interface = if cfg!(target_os = "linux") { videoio::CAP_V4L2 } else { videoio::CAP_ANY };
    let mut video = match address.parse() {
        Ok(index) => VideoCapture::new(index, videoio::CAP_ANY)?,
        Err(_) => VideoCapture::from_file(address, interface)?,
    };
    if let Some(format) = wish.format {
        video.set(videoio::CAP_PROP_FOURCC, format.fourcc().into())?;
    }
    if let Some((width, height)) = wish.size {
        video.set(videoio::CAP_PROP_FRAME_WIDTH, width.into())?;
        video.set(videoio::CAP_PROP_FRAME_HEIGHT, height.into())?;
    }
    if let Some(fps) = wish.fps {
        video.set(videoio::CAP_PROP_FPS, fps)?;
    }
    Ok(video)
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
        let shot = Shot::now();
        buffer.copy_from(self.converter.retrieve(&mut self.video).map_err(|error| {
            let condition = if *reconnects { Condition::Waiting } else { Condition::Failed };
            Fault::new(condition, format!("cannot play {name}: {error:#}"))
        })?);
        Ok(match granted_fps.filter(|_| !reconnects) {
            Some(fps) => Grab::Frame(Pace::apply(&mut self.pace, fps, asked, shot)),
            None => self.backlog.sift(shot, None),
        })
    }
}

#[test]
fn each_form_that_opencv_gives_keeps_its_colour() {
    use crate::footage::tests::{assert_hues, ffmpeg, hues};

    let folder = tempfile::tempdir().unwrap();
    hues(100, 61).save(folder.path().join("hues.png")).unwrap();
    for (form, channels) in [("gray", 1), ("yuyv422", 2), ("uyvy422", 2), ("bgr24", 3), ("bgra", 4)] {
        ffmpeg(folder.path(), &format!("-i hues.png -f rawvideo -pix_fmt {form} frame"));
        let bytes = std::fs::read(folder.path().join("frame")).unwrap();
        let decoded = Mat::from_slice(&bytes).unwrap().reshape(channels, 61).unwrap().try_clone().unwrap();
        let mut converter = Converter { decoded, ..Converter::of("a ! appsink") };
        assert_eq!(converter.convert().is_err(), channels == 2);
        converter.is_uyvy =
            Converter::of(if form == "uyvy422" { "YUY2 ! UYVY" } else { "UYVY ! YUY2" }).is_uyvy;
        match converter.convert().unwrap() {
            picture if channels == 1 => assert!(picture.chroma().is_none()),
            picture => assert_hues(picture, form),
        }
    }
}
