//! What `export` wrote, and what the setter must still add.
