//! booth
