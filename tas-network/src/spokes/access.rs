//! What one step asks of a set of spokes, and does to them.

use std::rc::Rc;

use fixedbitset::FixedBitSet;

/// One way through a rule or a predicate, as far as one `spokes` variable is concerned.
///
/// A value that is read is named by its *id*, its place among the values met so far. A value that is
/// written may be new, so it is named by its number in its type.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The distinct spokes that `for` chooses, each with its value before and after. The fields
    /// below are about the remaining spokes.
    pub chosen: Vec<(usize, u64)>,
    /// The values that no spoke may have.
    pub forbidden: FixedBitSet,
    /// For each of these sets, some spoke, its *witness*, must have a value in it.
    pub witnesses: Vec<FixedBitSet>,
    /// What each value becomes, unless all stay as they are.
    pub map: Option<Rc<[u64]>>,
}

impl Access {
    /// Whether remaining spokes with these values allow the step.
    pub fn admits(&self, values: impl Iterator<Item = usize> + Clone) -> bool {
        let meets = |set: &FixedBitSet| values.clone().any(|value| set.contains(value));
        !meets(&self.forbidden) && self.witnesses.iter().all(meets)
    }

    /// Whether some spoke has one of `values`, if the conditions so far settle that.
    pub(super) fn implies(&self, values: &FixedBitSet) -> Option<bool> {
        if values.is_subset(&self.forbidden) {
            return Some(false);
        }
        let settles =
            |set: &FixedBitSet| set.difference(&self.forbidden).all(|value| values.contains(value));
        self.witnesses.iter().any(settles).then_some(true)
    }
}
