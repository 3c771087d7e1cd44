//! The result of one check.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Ok,
    /// Play works, but could be quicker or surer.
    Warning,
    /// Play cannot work.
    Problem,
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename = "check")]
pub(super) struct Finding {
    pub check: &'static str,
    pub status: Status,
    pub message: String,
}

impl Finding {
    /// All is well, unless there is a `fix` to make.
    pub fn new(check: &'static str, fact: impl fmt::Display, fix: Option<&str>) -> Self {
        match fix {
            None => Self { check, status: Status::Ok, message: fact.to_string() },
            Some(fix) => Self { check, status: Status::Warning, message: format!("{fact}; {fix}") },
        }
    }

    /// `message` names the remedy.
    pub fn problem(check: &'static str, message: String) -> Self {
        Self { check, status: Status::Problem, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = ["ok", "warning", "PROBLEM"][self.status as usize];
        write!(formatter, "{status:8} {:11} {}", self.check, self.message)
    }
}
