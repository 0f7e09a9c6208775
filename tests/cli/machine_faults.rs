//! Faults of the machine never decide a verdict.
