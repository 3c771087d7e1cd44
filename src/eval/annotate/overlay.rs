//! Draws notes over its frame, with a panel of readings beneath.

use opencv::core::{CV_8UC3, Mat, Point, Rect, Scalar, Size};
use opencv::prelude::*;
use opencv::{Result, imgproc};

use super::notes::Notes;
use roshambot_core::frame::Frame;
use roshambot_core::picture::{GreyImage, GreyView};

/// Every picture is fitted to this width, so that the text has one size and always fits.
const WIDTH: i32 = 640;
const MAX_HEIGHT: i32 = 720;
const PANEL_HEIGHT: i32 = 104;
const LINE_HEIGHT: i32 = 24;
const MARGIN: i32 = 10;
const BAR_WIDTH: i32 = 100;

// Blue, green, red.
const WHITE: Scalar = Scalar::new(240.0, 240.0, 240.0, 0.0);
const GREY: Scalar = Scalar::new(70.0, 70.0, 70.0, 0.0);
const BLUE: Scalar = Scalar::new(255.0, 190.0, 80.0, 0.0);
const ORANGE: Scalar = Scalar::new(30.0, 160.0, 255.0, 0.0);

#[derive(Default)]
pub struct Overlay {
    /// The picture area's height, which the first frame fixes.
    height: Option<i32>,
}

impl Overlay {
    pub fn draw(&mut self, frame: Frame<'_>, notes: &Notes) -> Result<Mat> {
        let columns = frame.picture.width() as f32;
        let rows = frame.picture.height() as f32;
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
        for (hand, caption) in &notes.boxes {
            let corner = |x: f32, y: f32| Point::new((x * scale) as i32, (y * scale) as i32);
            outline(
                &mut picture,
                Rect::from_points(corner(hand.x0, hand.y0), corner(hand.x1, hand.y1)),
                BLUE,
                2,
            )?;
            text(&mut picture, caption, corner(hand.x0, hand.y0) - Point::new(0, 6), BLUE)?;
        }
        if notes.flash {
            outline(&mut picture, Rect::from_point_size(Point::default(), size), ORANGE, 12)?;
        }
        picture.copy_to(&mut canvas.roi_mut(area)?)?;
        Self::draw_panel(&mut canvas, height, notes)?;
        Ok(canvas)
    }

    fn draw_panel(canvas: &mut Mat, top: i32, notes: &Notes) -> Result<()> {
        let baseline = |line: i32| top + (line + 1) * LINE_HEIGHT - 3;
        for (line, (words, colour)) in (0..).zip(notes.lines.iter().zip([WHITE, BLUE, ORANGE, WHITE])) {
            text(canvas, words, Point::new(MARGIN, baseline(line)), colour)?;
        }
        let left = WIDTH - MARGIN - BAR_WIDTH;
        for (line, (name, filled)) in (0..).zip(&notes.bars) {
            text(canvas, name, Point::new(left - 80, baseline(line)), WHITE)?;
            let bar = |fraction: f32| {
                Rect::new(left, baseline(line) - 12, (fraction * BAR_WIDTH as f32) as i32, 14)
            };
            outline(canvas, bar(1.0), GREY, imgproc::FILLED)?;
            outline(canvas, bar(filled.clamp(0.0, 1.0)), BLUE, imgproc::FILLED)?;
        }
        Ok(())
    }
}

/// Whether a picture has the panel's three bars, each on black.
pub fn has_panel(picture: GreyView<'_>) -> bool {
    let top = picture.height() as i32 - PANEL_HEIGHT;
    let left = WIDTH - MARGIN - BAR_WIDTH;
    let is_lit = |x: i32, y: i32| picture.row(y as usize)[x as usize * picture.step()] > 35;
    let has_bar = |line: i32| {
        let middle = top + (line + 1) * LINE_HEIGHT - 8;
        let is_bar = |x| is_lit(x, middle) && !is_lit(x, middle + LINE_HEIGHT / 2);
        (left + 5..left + BAR_WIDTH).step_by(10).all(is_bar) && !is_lit(WIDTH - MARGIN / 2, middle)
    };
    picture.width() == WIDTH as usize && top > 0 && (0..3).all(has_bar)
}

/// The frame's picture at `size`, in colour.
fn resized(frame: Frame<'_>, size: Size) -> Result<Mat> {
    let mut packed = GreyImage::new(1, 1);
    packed.copy_from(frame.picture.luma());
    let grey = Mat::new_rows_cols_with_data(packed.height() as i32, packed.width() as i32, packed.pixels())?;
    let mut fitted = Mat::default();
    let mut colour = Mat::default();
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
