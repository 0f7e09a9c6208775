//! Polygon packages and Library Checker folders.
