//! Many submissions in one search, and cases that fail wrong solutions.
