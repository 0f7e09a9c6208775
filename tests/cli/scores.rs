//! Groups, points and partial credit.
