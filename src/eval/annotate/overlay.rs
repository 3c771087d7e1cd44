//! Draws a step over its frame, with a panel of readings beneath.

use opencv::core::{CV_8UC3, Mat, Point, Rect, Scalar, Size};
use opencv::prelude::*;
use opencv::{Result, imgproc};

use crate::event::{Command, Round, Winner};
use crate::game::decision::Phase;
use crate::game::rules::Shape;
use crate::picture::{Frame, GreyImage};
use crate::pipeline::Step;

/// Every picture is fitted to this width, so that the text has one size and always fits.
const WIDTH: i32 = 640;
const MAX_HEIGHT: i32 = 720;
const PANEL_HEIGHT: i32 = 104;
const LINE_HEIGHT: i32 = 24;
const MARGIN: i32 = 10;
const BAR_WIDTH: i32 = 100;
/// How long the picture is framed after a move: long enough to see at full speed.
const FLASH_MS: f64 = 100.0;

// Blue, green, red.
const WHITE: Scalar = Scalar::new(240.0, 240.0, 240.0, 0.0);
const GREY: Scalar = Scalar::new(70.0, 70.0, 70.0, 0.0);
const BLUE: Scalar = Scalar::new(255.0, 190.0, 80.0, 0.0);
const ORANGE: Scalar = Scalar::new(30.0, 160.0, 255.0, 0.0);

#[derive(Default)]
pub struct Overlay {
    /// The picture area's height, which the first frame fixes.
    height: Option<i32>,
    last_move: Option<Command>,
    last_round: Option<Round>,
}

impl Overlay {
    pub fn draw(&mut self, frame: Frame<'_>, step: &Step) -> Result<Mat> {
        self.last_round = step.round.or(self.last_round);
        if let Some(command) = step.command {
            self.last_move = command.pose.shape().map(|_| command);
            self.last_round = self.last_round.filter(|_| self.last_move.is_none());
        }

        let (columns, rows) = (frame.picture.width() as f32, frame.picture.height() as f32);
        // Encoders want even sizes.
        let height =
            *self.height.get_or_insert(((WIDTH as f32 * rows / columns) as i32).clamp(2, MAX_HEIGHT) & !1);
        let scale = (WIDTH as f32 / columns).min(height as f32 / rows);
        let size =
            Size::new(((columns * scale) as i32).clamp(1, WIDTH), ((rows * scale) as i32).clamp(1, height));
        let area =
            Rect::from_point_size(Point::new((WIDTH - size.width) / 2, (height - size.height) / 2), size);

        let mut canvas =
            Mat::new_rows_cols_with_default(height + PANEL_HEIGHT, WIDTH, CV_8UC3, Scalar::all(0.0))?;
        let mut picture = resized(frame, size)?;
        if let Some(hand) = step.sighting.hand {
            let corner = |x: f32, y: f32| Point::new((x * scale) as i32, (y * scale) as i32);
            outline(
                &mut picture,
                Rect::from_points(corner(hand.x0, hand.y0), corner(hand.x1, hand.y1)),
                BLUE,
                2,
            )?;
        }
        if self.last_move.is_some_and(|command| frame.time.as_millis() - command.t_ms < FLASH_MS) {
            outline(&mut picture, Rect::from_point_size(Point::default(), size), ORANGE, 12)?;
        }
        picture.copy_to(&mut canvas.roi_mut(area)?)?;
        self.draw_panel(&mut canvas, height, frame, step)?;
        Ok(canvas)
    }

    fn draw_panel(&self, canvas: &mut Mat, top: i32, frame: Frame<'_>, step: &Step) -> Result<()> {
        let baseline = |line: i32| top + (line + 1) * LINE_HEIGHT - 3;
        let phase = match step.progress.phase {
            Phase::Idle => "idle".into(),
            Phase::WindUp => format!("wind-up, stroke {}", step.progress.strokes),
            Phase::Commit => "committed".into(),
            Phase::Result => "result".into(),
        };
        let describe_move = |command: Command| {
            format!("plays {} at frame {}, {:.0} ms", command.pose, command.frame, command.t_ms)
        };
        let lines = [
            (format!("frame {}, {:.0} ms: {phase}", frame.index, frame.time.as_millis()), WHITE),
            (format!("sees {} ({:.0}%)", step.sighting.seen, 100.0 * step.sighting.confidence), BLUE),
            (self.last_move.map(describe_move).unwrap_or_default(), ORANGE),
            (self.last_round.map(describe_round).unwrap_or_default(), WHITE),
        ];
        for (line, (words, colour)) in (0..).zip(lines) {
            text(canvas, &words, Point::new(MARGIN, baseline(line)), colour)?;
        }
        let left = WIDTH - MARGIN - BAR_WIDTH;
        for (line, (shape, evidence)) in (0..).zip(Shape::ALL.into_iter().zip(step.progress.evidence)) {
            text(canvas, shape.name(), Point::new(left - 80, baseline(line)), WHITE)?;
            let bar =
                |share: f32| Rect::new(left, baseline(line) - 12, (share * BAR_WIDTH as f32) as i32, 14);
            outline(canvas, bar(1.0), GREY, imgproc::FILLED)?;
            outline(canvas, bar(evidence.clamp(0.0, 1.0)), BLUE, imgproc::FILLED)?;
        }
        Ok(())
    }
}

fn describe_round(round: Round) -> String {
    let result = match round.result {
        Winner::Robot => "robot wins",
        Winner::Human => "human wins",
        Winner::Tie => "tie",
        Winner::Void => "void",
    };
    let lead = round.lead_ms.map(|lead| format!(", lead {lead:.0} ms")).unwrap_or_default();
    format!("{result}: {} against {}{lead}", round.robot, round.human)
}

/// The frame's picture at `size`, in colour.
fn resized(frame: Frame<'_>, size: Size) -> Result<Mat> {
    let mut packed = GreyImage::new(1, 1);
    packed.copy_from(frame.picture);
    let grey = Mat::new_rows_cols_with_data(packed.height() as i32, packed.width() as i32, packed.pixels())?;
    let (mut fitted, mut colour) = (Mat::default(), Mat::default());
    let method = if size.width < grey.cols() { imgproc::INTER_AREA } else { imgproc::INTER_LINEAR };
    imgproc::resize(&grey, &mut fitted, size, 0.0, 0.0, method)?;
    imgproc::cvt_color_def(&fitted, &mut colour, imgproc::COLOR_GRAY2BGR)?;
    Ok(colour)
}

fn outline(canvas: &mut Mat, rect: Rect, colour: Scalar, thickness: i32) -> Result<()> {
    imgproc::rectangle(canvas, rect, colour, thickness, imgproc::LINE_8, 0)
}

fn text(canvas: &mut Mat, words: &str, at: Point, colour: Scalar) -> Result<()> {
    imgproc::put_text(
        canvas,
        words,
        at,
        imgproc::FONT_HERSHEY_SIMPLEX,
        0.55,
        colour,
        1,
        imgproc::LINE_AA,
        false,
    )
}
