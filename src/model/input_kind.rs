//! Where an input came from, as far as a search under a budget of time tells them apart.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum InputKind {
    Tiny,
    Small,
    /// Short, with large values.
    Wide,
    /// An edit of a stored case, or of an input with a rare or a great answer.
    NearCase,
    /// An edit of one number, on the way to where the answer changes.
    Threshold,
    /// Short, with each field at an extreme, on the way to the greatest answer.
    Corner,
    Medium,
    /// One of the few that a slow program gets to.
    Varied,
    /// The corner with the greatest answer, at the greatest size.
    LargeCorner,
    Large,
    /// Of the greatest size, and made to be slow.
    Worst,
    /// An edit of the slowest or hungriest input so far.
    Climb,
    #[default]
    Other,
}
