//! The error that means "the user typed something wrong", as opposed to "the work failed".

/// Wrong usage or bad input text. Anywhere in an error's chain, it makes the exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
