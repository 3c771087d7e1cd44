//! The results as JUnit XML, which test runners and CI systems read.

use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::BytesText;

use super::score::Scored;
use crate::console::escaped;
use crate::outfile::{Kind, start_of};

const SUITE: &str = "roshambot eval";

pub(crate) const JUNIT: Kind = Kind {
    name: "a JUnit file from `eval`",
    is_in: |path| start_of(path).starts_with(&format!("<testsuites name=\"{SUITE}\"")),
};

/// A clip, a photo or a need.
pub(crate) struct Case<'a> {
    name: &'a str,
    took: Duration,
    /// The element that says what went wrong, and its message.
    fault: Option<(&'static str, String)>,
}

impl<'a> Case<'a> {
    /// It fails if any of its throws is a miss.
    pub fn of(name: &'a str, result: &anyhow::Result<Vec<Scored>>, took: Duration) -> Self {
        let fault = match result {
            Ok(scored) => {
                let told = |scored: &Scored| Some(format!("{}: {}", scored.miss?, scored.story()));
                let misses: Vec<_> = scored.iter().filter_map(told).collect();
                (!misses.is_empty()).then(|| ("failure", misses.join(". ")))
            }
            Err(error) => Some(("error", format!("{error:#}"))),
        };
        Self { name, took, fault }
    }

    pub fn of_need(name: &'a str, shortfall: Option<String>) -> Self {
        Self { name, took: Duration::ZERO, fault: shortfall.map(|shortfall| ("failure", shortfall)) }
    }
}

pub(crate) fn write_junit(folder: &str, cases: &[Case<'_>], out: &mut dyn Write) -> io::Result<()> {
    let count =
        |wanted| cases.iter().filter(|case| matches!(case.fault, Some((kind, _)) if kind == wanted)).count();
    let counts = [("tests", cases.len()), ("failures", count("failure")), ("errors", count("error"))];
    let counts = counts.map(|(name, count)| (name, count.to_string()));
    let time = ("time", seconds(cases.iter().map(|case| case.took).sum()));
    let counts = [&counts[0], &counts[1], &counts[2], &time].map(|(name, count)| (*name, count.as_str()));
    let folder = &*fit_for_xml(folder);
    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    let suites = xml.create_element("testsuites").with_attribute(("name", SUITE)).with_attributes(counts);
    suites.write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attribute(("name", folder)).with_attributes(counts);
        suite
            .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, folder, case)))
            .map(drop)
    })?;
    writeln!(out)
}

fn write_case(xml: &mut Writer<impl Write>, folder: &str, case: &Case<'_>) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("name", &*fit_for_xml(case.name)),
        ("classname", folder),
        ("time", &seconds(case.took)),
    ]);
    let Some((kind, message)) = &case.fault else { return element.write_empty().map(drop) };
    // Some readers show the attribute, and others the content.
    let message = &*fit_for_xml(message);
    let fault = |xml: &mut Writer<_>| {
        xml.create_element(*kind)
            .with_attribute(("message", message))
            .write_text_content(BytesText::new(message))
            .map(drop)
    };
    element.write_inner_content(fault).map(drop)
}

/// XML cannot hold control characters or these two in any form.
fn fit_for_xml(text: &str) -> String {
    escaped(text).replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff")
}

fn seconds(span: Duration) -> String {
    format!("{:.3}", span.as_secs_f64())
}
