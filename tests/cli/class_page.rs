//! The page of a class, in a browser.
