//! `referee --annotate`. A verdict comes well after its landings, so frames wait until those can be marked.

use std::collections::VecDeque;

use anyhow::Result;
use roshambot_core::frame::Frame;
use roshambot_core::geometry::Rect;
use roshambot_core::picture::GreyImage;
use roshambot_core::referee::Verdict;
use roshambot_core::resample::Resampler;
use roshambot_core::sample::{Sample, TrackId};
use roshambot_core::time::Timestamp;

use super::announcement::Announcement;
use super::score::Score;
use crate::eval::{Annotator, Notes};

/// The longest from a round's first landing to its verdict, and a little more.
const DELAY_MS: f32 = 2500.0;
/// Frames wait at no more than the size at which they are written.
const LONGEST_SIDE: f32 = 640.0;
/// A bar is full for a player who is this far behind the first.
const FULL_BAR_MS: f64 = 500.0;
/// How long the picture is framed after each landing, and how long the players stay named after the verdict.
const FLASH_MS: f64 = 100.0;
const NAMED_MS: f64 = 1000.0;

struct Waiting {
    picture: GreyImage,
    index: u64,
    time: Timestamp,
    hands: Vec<(TrackId, Rect)>,
}

pub(crate) struct Video {
    annotator: Annotator,
    resampler: Resampler,
    frames: VecDeque<Waiting>,
    /// Rounds whose first landing has yet to be written, with each player's hand.
    coming: VecDeque<(Announcement, Vec<TrackId>)>,
    shown: Option<(Announcement, Vec<TrackId>)>,
    score: Score,
}

impl Video {
    pub fn new(annotator: Annotator) -> Self {
        let (frames, coming, resampler) = Default::default();
        Self { annotator, resampler, frames, coming, shown: None, score: Score::default() }
    }

    pub fn add(&mut self, frame: Frame<'_>, samples: &[Sample]) -> Result<()> {
        let whole = Rect::of_size(frame.picture.width(), frame.picture.height());
        let scale = (LONGEST_SIDE / whole.x1.max(whole.y1)).min(1.0);
        let mut picture =
            GreyImage::new((whole.x1 * scale).ceil() as usize, (whole.y1 * scale).ceil() as usize);
        self.resampler.resample(frame.picture.luma(), whole, &mut picture);
        let boxed =
            |sample: &Sample| Some((sample.track, sample.seen?.reading.square.rect().scaled(scale, scale)));
        let hands = samples.iter().filter_map(boxed).collect();
        self.frames.push_back(Waiting { picture, index: frame.index, time: frame.time, hands });
        while let Some(old) = self.frames.pop_front_if(|old| frame.time.millis_since(old.time) > DELAY_MS) {
            self.write(&old)?;
        }
        Ok(())
    }

    pub fn announce(&mut self, verdict: &Verdict, announcement: &Announcement) {
        self.coming.push_back((announcement.clone(), verdict.plays.iter().map(|play| play.track).collect()));
    }

    pub fn finish(mut self) -> Result<()> {
        std::mem::take(&mut self.frames).iter().try_for_each(|waiting| self.write(waiting))?;
        self.annotator.finish()
    }

    fn write(&mut self, waiting: &Waiting) -> Result<()> {
        let now_ms = waiting.time.as_millis();
        let has_begun = |(round, _): &mut (Announcement, _)| round.first_landing_ms() <= Some(now_ms);
        if let Some(round) = self.coming.pop_front_if(has_begun) {
            self.score.add(&round.0);
            self.shown = Some(round);
        }
        let mut notes = Notes::default();
        notes.lines[0] = format!("frame {}, {now_ms:.0} ms", waiting.index);
        if let Some((round, hands)) = &self.shown {
            for (player, hand) in hands.iter().enumerate() {
                let name = format!("player {}", player + 1);
                let since_ms = round.landed_ms[player].map(|at| now_ms - at);
                let behind_ms = round.behind_ms(player);
                notes.bars[player] = (name.clone(), (behind_ms.unwrap_or(0.0) / FULL_BAR_MS) as f32);
                notes.flash |= since_ms.is_some_and(|ms| (0.0..FLASH_MS).contains(&ms));
                if since_ms.is_none_or(|ms| ms >= 0.0) {
                    notes.lines[1 + player] =
                        format!("{name}: {}; won {}", round.part(player), self.score.of(round.seats[player]));
                    let own =
                        waiting.hands.iter().filter(|(own, _)| own == hand && now_ms < round.t_ms + NAMED_MS);
                    notes.boxes.extend(own.map(|&(_, rect)| (rect, name.clone())));
                }
            }
            notes.lines[0] += &format!(": {}", round.headline());
        }
        self.annotator.add(
            Frame { picture: waiting.picture.view().into(), index: waiting.index, time: waiting.time },
            &notes,
        )
    }
}
