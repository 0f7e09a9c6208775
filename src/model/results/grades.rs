//! The results of `grade`.
