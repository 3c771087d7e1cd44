//! Events on standard output, as JSON or as text.
