//! The page on which drafts are checked: one file, with no script and nothing to fetch.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};

use super::draft::Draft;
use super::throw::{Standing, Throw};
use crate::eval::{escape, head};
use crate::outfile::{Kind, start_of};

const TITLE: &str = "Labels drafted by roshambot";

pub(crate) const PAGE: Kind = Kind {
    name: "a page from `label`",
    is_in: |path| {
        let start = start_of(path);
        start.starts_with("<!doctype html>") && start.contains(&format!("<title>{TITLE}"))
    },
};

/// The clips of one heading. They wait in a file that has no name, since there may be thousands.
struct Section {
    clips: usize,
    html: File,
}

pub(crate) struct Page {
    doubtful: Section,
    sure: Section,
    throws: usize,
    pub errors: Vec<String>,
}

impl Page {
    pub fn new() -> io::Result<Self> {
        let section = || tempfile::tempfile().map(|html| Section { clips: 0, html });
        Ok(Self { doubtful: section()?, sure: section()?, throws: 0, errors: Vec::new() })
    }

    pub fn add(&mut self, file: &str, draft: &Draft) -> io::Result<()> {
        self.throws += draft.thrown().count();
        let Section { clips, html } = if draft.is_doubtful() { &mut self.doubtful } else { &mut self.sure };
        *clips += 1;
        writeln!(html, "<article class=clip><h3>{}</h3>", escape(file))?;
        for (throw, strip) in &draft.throws {
            writeln!(html, "<p>{}</p>{}", caption(throw), strip.0)?;
        }
        if let Some(overview) = draft.overview.as_ref().filter(|_| draft.throws.is_empty()) {
            writeln!(html, "<p>{}</p>{}", draft.story(), overview.0)?;
        }
        writeln!(html, "</article>")
    }

    pub fn summary(&self) -> String {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let clips = count(self.doubtful.clips + self.sure.clips, "clip");
        format!(
            "{} in {clips}, with {} to check",
            count(self.throws, "throw"),
            count(self.doubtful.clips, "clip")
        )
    }

    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "{}<h1>{TITLE}</h1><p class=note>{}. All are model-labelled. The outlined frame is the nearest to the \
             landing. Under each frame are its time, as <code>formed_ms</code> counts it, and how it alone was read. \
             Correct what is wrong in the labels. This page shows people.</p>",
            fmt::from_fn(|page| head(page, TITLE)),
            self.summary()
        )?;
        if !self.errors.is_empty() {
            writeln!(out, "<h2>Not labelled</h2><ul class=errors>")?;
            self.errors.iter().try_for_each(|error| writeln!(out, "<li>{}", escape(error)))?;
            writeln!(out, "</ul>")?;
        }
        for (heading, section) in [("To check", &mut self.doubtful), ("Not flagged", &mut self.sure)] {
            if section.clips > 0 {
                writeln!(out, "<h2>{heading}: {}</h2><div class=misses>", section.clips)?;
                section.html.rewind()?;
                io::copy(&mut section.html, out)?;
                writeln!(out, "</div>")?;
            }
        }
        Ok(())
    }
}

fn caption(throw: &Throw) -> String {
    let label = match throw.standing {
        Standing::Thrown => format!("<b>{}</b>", throw.shape),
        Standing::Possible => format!("Left out: perhaps {}", throw.shape),
        Standing::LeadIn => "Left out: a lead-in".into(),
    };
    let strokes = match throw.landings_ms.len() {
        0 => "with no stroke".into(),
        count => format!("on stroke {count}"),
    };
    let doubt = throw.doubt.map(|doubt| format!("; <mark>{}</mark>", doubt.reason())).unwrap_or_default();
    format!("{label} at {:.0} ms, {strokes}{doubt}", throw.landed_ms)
}
