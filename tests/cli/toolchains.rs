//! Toolchains, their libraries and the build cache, as users have them.
