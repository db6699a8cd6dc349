//! Search of one concrete instance. Effort is counted in steps, so the result depends on the model
//! alone.

mod duties;
mod explore;
mod lasso;
mod leaps;
mod splits;

pub(super) use self::explore::{Order, Search, Searched, Taken};
