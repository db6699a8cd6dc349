//! Proving that a replacement is right, and proving properties through it.
//!
//! This is section 6 of Eichler and Jacobs, made stricter in two places, each of which would
//! otherwise let a false property be "proved". Both runs start from the same input unless the goal
//! says otherwise, and a property is transferred only if processes that are stuck inside the module
//! cannot hide a violation.

mod chain;
mod cover;
mod difference;
mod goal;
mod link;
mod local;
mod memo;
mod pairing;
mod regions;
mod split;
mod stepwise;
mod transfer;

pub use self::difference::Difference;
pub use self::goal::Goal;
