//! The searches of several submissions, as one report.
