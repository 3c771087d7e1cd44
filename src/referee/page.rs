//! The referee's scoreboard: the picture, the last verdict with the score, and its slow motion.

use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, bounded};
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::rules::Seen;
use roshambot_core::time::Timestamp;
use serde_json::{Value, json};

use super::announcement::Announcement;
use super::score::Score;
use crate::web::{Listener, Published, RecentStills, Server, Still, WebArgs, files, json_line, shrink};

/// Slow enough that the stills which are kept reach back from a verdict to its first landing.
const STILL_EVERY: Duration = Duration::from_millis(16);
const HEARTBEAT: Duration = Duration::from_secs(1);

const FILES: &[(&str, &str)] = &[
    ("/", include_str!("assets/referee.html")),
    ("/page/referee.css", include_str!("assets/referee.css")),
    ("/page/referee.js", include_str!("assets/referee.js")),
];

enum News {
    Still(Still),
    Verdict(Announcement),
    /// Why a throw had no verdict.
    Notice(String),
    End,
}

pub(crate) struct Page {
    news: Sender<News>,
    last_still: Option<Timestamp>,
    pub server: Server,
}

impl Page {
    /// `None` without `--web`.
    pub fn start(args: &WebArgs) -> anyhow::Result<Option<Self>> {
        let Some(listener) = Listener::bind(args)? else { return Ok(None) };
        listener.announce(&[("scoreboard", "/")]);
        let ((news, received), mut content) = (bounded(256), Content::default());
        let server = listener.serve(files(FILES), move |published: &mut Published, viewers| {
            let count = received.len();
            received.try_iter().take(count).for_each(|news| content.take(news, published));
            let is_due = count > 0 || content.published.is_none_or(|then| then.elapsed() > HEARTBEAT);
            if is_due {
                content.publish(published, viewers);
            }
            is_due
        })?;
        Ok(Some(Self { news, last_still: None, server }))
    }

    pub fn show(&mut self, frame: Frame<'_>) {
        if self.last_still.is_none_or(|last| !(last..last + STILL_EVERY).contains(&frame.time)) {
            self.last_still = Some(frame.time);
            let mut picture = GreyImage::new(1, 1);
            shrink(frame.picture.luma(), &mut picture);
            let _ = self.news.try_send(News::Still(Still {
                time: frame.time,
                picture,
                seen: Seen::None,
                hand: None,
            }));
        }
    }

    pub fn announce(&self, verdict: &Announcement) {
        let _ = self.news.send(News::Verdict(verdict.clone()));
    }

    pub fn notify(&self, notice: &str) {
        let _ = self.news.send(News::Notice(notice.into()));
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let _ = self.news.send(News::End);
    }
}

/// What the server's thread knows.
#[derive(Default)]
struct Content {
    stills: RecentStills,
    last_still: Option<Instant>,
    score: Score,
    verdict: Option<Announcement>,
    notice: Option<String>,
    has_ended: bool,
    published: Option<Instant>,
}

impl Content {
    fn take(&mut self, news: News, published: &mut Published) {
        match news {
            News::Still(still) => {
                self.stills.push(still);
                self.last_still = Some(Instant::now());
            }
            News::Verdict(verdict) => {
                self.score.add(&verdict);
                let last_ms = verdict.landed_ms.iter().flatten().copied().max_by(f64::total_cmp);
                let span = verdict.first_landing_ms().zip(last_ms);
                let frames =
                    span.map(|(first, last)| self.stills.slow_motion(first, last)).unwrap_or_default();
                let film =
                    json!({"round": self.score.rounds, "landed_ms": verdict.landed_ms, "frames": frames});
                published.slow_motion = json_line(&film);
                (self.verdict, self.notice) = (Some(verdict), None);
            }
            News::Notice(notice) => self.notice = Some(notice),
            News::End => self.has_ended = true,
        }
    }

    fn publish(&mut self, published: &mut Published, viewers: usize) {
        let players = self.verdict.iter().flat_map(|verdict| {
            let (score, count) = (&self.score, verdict.shapes.len());
            (0..count).map(move |player| json!({"part": verdict.part(player), "wins": score.of(player)}))
        });
        let has_picture = !self.has_ended && self.last_still.is_some_and(|then| then.elapsed() < HEARTBEAT);
        let mut state = json!({
            "round": self.score.rounds,
            "verdict": self.verdict,
            "headline": self.verdict.as_ref().map(Announcement::headline),
            "players": players.collect::<Vec<_>>(),
            "notice": self.notice,
            "has_picture": has_picture,
            "ended": self.has_ended,
        });
        published.public = json_line(&state);
        let picture = (has_picture && viewers > 0).then(|| self.stills.newest_json()).flatten();
        state["picture"] = picture.unwrap_or(Value::Null);
        published.full = json_line(&state);
        self.published = Some(Instant::now());
    }
}
