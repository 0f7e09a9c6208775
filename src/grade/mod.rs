//! Grades students: finds each one's work, gives it to problems, and adds up the points.
