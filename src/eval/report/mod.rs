//! The HTML report: one file, with no script and nothing to fetch.

mod chart;
mod html;

use std::fmt::{self, Display, Formatter};

use super::judge::{LATEST_MS, move_held};
use super::score::{Finding, Scored};
use super::summary::Summary;
use crate::outfile::{Kind, start_of};
use roshambot_booth::EARLIEST_MS;
use roshambot_core::rules::{Outcome, Seen};

pub(crate) use html::{escape, figure, head};

pub(crate) const REPORT: Kind = Kind {
    name: "a report from `eval`",
    is_in: |path| {
        let start = start_of(path);
        start.starts_with("<!doctype html>") && start.contains("<title>roshambot on ")
    },
};

/// Displays as the whole page.
pub(crate) struct Report<'a> {
    /// The folder that was scored.
    pub title: &'a str,
    pub certainty: f32,
    pub summary: &'a Summary,
    pub scored: &'a [Scored],
    pub errors: &'a [String],
}

impl Display for Report<'_> {
    fn fmt(&self, page: &mut Formatter<'_>) -> fmt::Result {
        let title = escape(self.title);
        let version = env!("CARGO_PKG_VERSION");
        head(page, &format!("roshambot on {title}"))?;
        writeln!(
            page,
            "<h1>{title}</h1><p class=note>Scored by roshambot {version}, at certainty {}.</p>",
            self.certainty
        )?;
        if !self.errors.is_empty() {
            writeln!(
                page,
                "<h2>Not scored</h2><p class=note>These files are in no figure.</p><ul class=errors>"
            )?;
            self.errors.iter().try_for_each(|error| writeln!(page, "<li>{}", escape(error)))?;
            writeln!(page, "</ul>")?;
        }
        self.figures(page)?;
        self.confusion(page)?;
        chart::accuracy_against_time(page, self.scored)?;
        self.misses(page)
    }
}

impl Report<'_> {
    fn figures(&self, page: &mut Formatter<'_>) -> fmt::Result {
        for (title, figures) in self.summary.sections() {
            writeln!(page, "<h2>{title}</h2><dl>")?;
            for (name, value) in figures {
                writeln!(page, "<div><dt>{}<dd>{value}</div>", escape(&name))?;
            }
            writeln!(page, "</dl>")?;
        }
        if self.scored.iter().any(|scored| scored.game.is_some()) {
            writeln!(
                page,
                "<p class=note>A game is <b>won</b> if the last move sent by {LATEST_MS} ms after the landing beats \
                 the shape, and exactly one round names it; <b>clean</b> if that was the only move; <b>on time</b> \
                 if it also went out in the {EARLIEST_MS} ms up to the landing. Only pumped throws count towards \
                 on time, pumped lead and rock lead.</p>"
            )?;
        }
        if self.scored.iter().any(|scored| scored.attempt().is_some()) {
            writeln!(
                page,
                "<p class=note>A throw or opening is <b>right</b> if the last move sent by {LATEST_MS} ms after the landing \
                 beats it, with no false start; <b>clean</b> if no wrong move came first; <b>judged</b> if it gave \
                 one round, which named the shape. <b>Lead</b> is the median time from the right move to the \
                 landing. Every signed time on this page is a lead: positive before the landing, \
                 and negative after.</p>"
            )?;
        }
        Ok(())
    }

    fn confusion(&self, page: &mut Formatter<'_>) -> fmt::Result {
        // Counts by what was shown, then by what it was taken for.
        let [mut throws, mut openings, mut photos] = [[[0usize; Seen::ALL.len()]; Seen::ALL.len()]; 3];
        for scored in self.scored {
            if let Finding::Photo { shape, seen, .. } = scored.finding {
                photos[shape as usize][seen as usize] += 1;
            } else if let Some(truth) = scored.attempt().map(|attempt| attempt.truth) {
                let beaten =
                    move_held(truth, scored.moves(), LATEST_MS).map(|sent| sent.answer(Outcome::Lose));
                let table = if truth.is_throw { &mut throws } else { &mut openings };
                table[truth.shape as usize][Seen::from(beaten) as usize] += 1;
            }
        }
        if [throws, openings, photos].as_flattened().as_flattened().iter().all(|&count| count == 0) {
            return Ok(());
        }
        writeln!(
            page,
            "<h2>Confusion</h2><p class=note>A row for each shape shown, and a column for what the robot took it \
             for. In a clip, that is the shape which its last move beats.</p><div class=tables>"
        )?;
        let of_clips = [Seen::Rock, Seen::Paper, Seen::Scissors, Seen::None];
        for (title, counts, columns) in [
            ("Throws", throws, &of_clips[..]),
            ("Openings", openings, &of_clips),
            ("Photos", photos, &Seen::ALL),
        ] {
            confusion_table(page, title, &counts, columns)?;
        }
        writeln!(page, "</div>")
    }

    fn misses(&self, page: &mut Formatter<'_>) -> fmt::Result {
        let mut misses: Vec<_> =
            self.scored.iter().filter_map(|scored| Some((scored, scored.miss?))).collect();
        // Clips come first, since there may be hundreds of photos.
        misses.sort_by_key(|(scored, _)| scored.moves.is_none());
        writeln!(page, "<h2>Misses: {}</h2><div class=misses>", misses.len())?;
        for (scored, miss) in misses {
            let class = if scored.moves.is_some() { "clip" } else { "photo" };
            let file = escape(&scored.file);
            let story = scored.story();
            writeln!(
                page,
                "<article class={class}><h3>{file}</h3><p><b>{miss}:</b> {story}</p><div class=strip>"
            )?;
            let landed_ms = scored.attempt().map(|attempt| attempt.truth.landed_ms);
            scored.stills.iter().try_for_each(|still| figure(page, still, landed_ms))?;
            writeln!(page, "</div></article>")?;
        }
        writeln!(page, "</div>")
    }
}

fn confusion_table(
    page: &mut Formatter<'_>,
    title: &str,
    counts: &[[usize; 5]],
    columns: &[Seen],
) -> fmt::Result {
    let rows: Vec<_> =
        Seen::ALL.into_iter().zip(counts).filter(|(_, row)| row.iter().any(|&count| count > 0)).collect();
    if rows.is_empty() {
        return Ok(());
    }
    write!(page, "<table><caption>{title}</caption><tr><td>")?;
    columns.iter().try_for_each(|seen| write!(page, "<th scope=col>{seen}"))?;
    for (shown, row) in rows {
        write!(page, "\n<tr><th scope=row>{shown}")?;
        for &seen in columns {
            let count = row[seen as usize];
            let fraction = count as f64 / row.iter().sum::<usize>() as f64;
            let class = if seen == shown { "hit" } else { "off" };
            write!(page, "<td class={class} style='--fraction:{:.2}'>{count}", fraction.sqrt())?;
        }
    }
    writeln!(page, "</table>")
}
