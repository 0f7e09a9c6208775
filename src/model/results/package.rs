//! The results of `export`.
