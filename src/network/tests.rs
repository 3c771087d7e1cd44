//! Tests of loading and running networks.
