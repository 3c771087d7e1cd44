//! The referee's scoreboard: the picture, the last verdict with the score, and its slow motion.

use std::time::{Duration, Instant};

use axum::Json;
use axum::http::StatusCode;
use axum::routing::post;
use crossbeam_channel::{Receiver, Sender, bounded};
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::rules::Seen;
use roshambot_core::time::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::announcement::Announcement;
use super::board::Board;
use crate::booth::PageArgs;
use crate::web::{Published, Server, files, json_line};
use roshambot_booth::stills::{RecentStills, Still, shrink};

/// Slow enough that the stills which are kept reach back from a verdict to its first landing.
const STILL_EVERY: Duration = Duration::from_millis(16);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A camera that is silent for this long has stalled.
const SILENCE: Duration = Duration::from_secs(2);

const FILES: &[(&str, &str)] = &[
    ("/", include_str!("assets/referee.html")),
    ("/page/referee.css", include_str!("assets/referee.css")),
    ("/page/referee.js", include_str!("assets/referee.js")),
];

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Control {
    NewMatch,
}

enum News {
    /// With the width of its frame.
    Still(Still, usize),
    Verdict(Announcement),
    /// So many threw that there was no verdict.
    Miscount(usize),
    /// Frames were lost.
    Break,
    NewGame,
    End,
}

pub(crate) struct Page {
    news: Sender<News>,
    new_games: Receiver<()>,
    last_still: Option<Timestamp>,
    pub server: Server,
}

impl Page {
    /// `None` without `--web`. Players throw on stroke `throw_on`.
    pub fn start(args: &PageArgs, throw_on: u8) -> anyhow::Result<Option<Self>> {
        let Some((listener, words)) = args.bind()? else { return Ok(None) };
        listener.announce(&[("scoreboard", "/")]);
        let (news, received) = bounded(256);
        let (new_game, new_games) = bounded(1);
        let own_news = news.clone();
        let control = post(move |Json(Control::NewMatch)| async move {
            let _ = new_game.try_send(());
            own_news
                .try_send(News::NewGame)
                .map_or(StatusCode::SERVICE_UNAVAILABLE, |()| StatusCode::NO_CONTENT)
        });
        let routes = files(FILES).merge(words).route("/api/control", control);
        let mut content = Content { throw_on, ..Content::default() };
        let server = listener.serve(routes, move |published: &mut Published, viewers| {
            let count = received.len();
            received.try_iter().take(count).for_each(|news| content.take(news, published));
            let is_due = count > 0 || content.published.is_none_or(|then| then.elapsed() > HEARTBEAT);
            if is_due {
                content.publish(published, viewers);
            }
            is_due
        })?;
        Ok(Some(Self { news, new_games, last_still: None, server }))
    }

    /// Whether a viewer has asked for a new game since the last call.
    pub fn wants_new_game(&self) -> bool {
        self.new_games.try_recv().is_ok()
    }

    pub fn show(&mut self, frame: Frame<'_>, after_break: bool) {
        if after_break {
            let _ = self.news.send(News::Break);
        }
        if self.last_still.is_none_or(|last| !(last..last + STILL_EVERY).contains(&frame.time)) {
            self.last_still = Some(frame.time);
            let mut picture = GreyImage::new(1, 1);
            shrink(frame.picture.luma(), &mut picture);
            let still = Still { time: frame.time, picture, seen: Seen::None, hand: None };
            let _ = self.news.try_send(News::Still(still, frame.picture.width()));
        }
    }

    pub fn announce(&self, verdict: &Announcement) {
        let _ = self.news.send(News::Verdict(verdict.clone()));
    }

    pub fn miscount(&self, players: usize) {
        let _ = self.news.send(News::Miscount(players));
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
    board: Board,
    throw_on: u8,
    stills: RecentStills,
    last_still: Option<Instant>,
    has_ended: bool,
    published: Option<Instant>,
}

impl Content {
    fn take(&mut self, news: News, published: &mut Published) {
        match news {
            News::Still(still, width) => {
                self.board.advance(still.time, width);
                self.stills.push(still);
                self.last_still = Some(Instant::now());
            }
            News::Verdict(verdict) => {
                let last_ms = verdict.landed_ms.iter().flatten().copied().max_by(f64::total_cmp);
                let span = verdict.first_landing_ms().zip(last_ms);
                let frames =
                    span.map(|(first, last)| self.stills.slow_motion(first, last)).unwrap_or_default();
                let film =
                    json!({"round": self.board.rounds + 1, "landed_ms": verdict.landed_ms, "frames": frames});
                published.slow_motion = json_line(&film);
                self.board.announce(verdict);
            }
            News::Miscount(players) => self.board.miscount(players),
            News::Break => self.board.take_result_down(),
            News::NewGame => self.board.new_game(),
            News::End => self.has_ended = true,
        }
    }

    fn publish(&mut self, published: &mut Published, viewers: usize) {
        let has_picture = !self.has_ended && self.last_still.is_some_and(|then| then.elapsed() < SILENCE);
        if !has_picture && !self.has_ended {
            self.board.take_result_down();
        }
        let mut state = self.board.to_json();
        state["throw_on"] = self.throw_on.into();
        state["has_picture"] = has_picture.into();
        state["ended"] = self.has_ended.into();
        published.public = json_line(&state);
        let picture = (has_picture && viewers > 0).then(|| self.stills.newest_json()).flatten();
        state["picture"] = picture.unwrap_or(Value::Null);
        published.full = json_line(&state);
        self.published = Some(Instant::now());
    }
}
