//! Families of automata that come in any size, for measuring how the cost of a check grows.
//!
//! The name of each property says its verdict: those that start with `not_` are violated.

mod long;
mod text;
mod wide;

/// The name of a family, a size at which it is measured beside ten times that, and its model file.
pub type Family = (&'static str, usize, fn(usize) -> String);

/// All families.
pub const ALL: [Family; 21] = [
    ("weak", 65, long::weak),
    ("synchronous", 20, long::synchronous),
    ("minimmit", 28, long::minimmit),
    ("ben_or", 10, long::ben_or),
    ("line", 300, long::line),
    ("broadcasts", 30, long::broadcasts),
    ("flooding", 20, long::flooding),
    ("retries", 30, long::retries),
    ("latches", 20, long::latches),
    ("skipping", 20, long::skipping),
    ("late_votes", 24, long::late_votes),
    ("announcing", 10, long::announcing),
    ("aborting", 20, long::aborting),
    ("milestones", 20, long::milestones),
    ("gates", 10, wide::gates),
    ("strong", 10, wide::strong),
    ("values", 8, wide::values),
    ("preferences", 8, wide::preferences),
    ("shards", 20, wide::shards),
    ("ladder", 20, wide::ladder),
    ("cascade", 20, wide::cascade),
];
