//! The library's one error.

/// Why a part could not be made or opened. It displays the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(#[doc(hidden)] pub anyhow::Error);
