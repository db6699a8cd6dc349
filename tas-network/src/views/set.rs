//! A set of views, and the rows that it allows.

use fixedbitset::{Block, FixedBitSet};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tas_core::verdict::Unknown;

use super::row::{HOLE, Id, Key, Order, Row};
use crate::meter::Meter;
use crate::state::members;

pub struct ViewSet {
    order: Order,
    /// The number of users in each view.
    pub size: usize,
    pub keys: IndexSet<Key, FxBuildHasher>,
    /// For each view with one user left open, the states that complete it.
    completions: FxHashMap<Key, FixedBitSet>,
}

impl ViewSet {
    pub fn new(order: Order, size: usize) -> Self {
        Self { order, size, keys: IndexSet::default(), completions: FxHashMap::default() }
    }

    /// An empty set for views of the same kind.
    pub fn like(&self) -> Self {
        Self::new(self.order, self.size)
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The view that was added as the `index`th.
    pub fn row(&self, index: usize) -> Row {
        Row::from_key(self.order, self.size, self.keys[index])
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// Adds a view, and says whether it is new.
    pub fn insert(&mut self, view: &Row, meter: &mut Meter) -> Result<bool, Unknown> {
        if !self.keys.insert(view.key(view.all())) {
            return Ok(false);
        }
        meter.allocate(112)?;
        for index in 0..view.len {
            let mut open = *view;
            let user = std::mem::replace(&mut open.users[index], HOLE) as usize;
            let users = self.completions.entry(open.key(open.all())).or_default();
            if users.len() <= user {
                let bits = (user + 1).next_power_of_two().max(128);
                meter
                    .allocate((bits - users.len()) / 8 + if users.is_empty() { 128 } else { 0 })?;
                users.grow(bits);
            }
            users.insert(user);
        }
        Ok(true)
    }

    /// Whether all views of `row` are in the set.
    pub fn allows(&self, row: &Row) -> bool {
        row.masks(self.size).all(|mask| self.keys.contains(&row.key(mask)))
    }

    /// The states that the last user of `row`, a [`HOLE`], can have so that all its views are in the
    /// set. With `among`, only those that are in there too.
    pub fn fillers<'a>(
        &'a self,
        row: &Row,
        among: Option<&'a FixedBitSet>,
    ) -> impl Iterator<Item = Id> + use<'a> {
        let mut sets: Vec<_> = among.map(FixedBitSet::as_slice).into_iter().collect();
        for mask in 1 << (row.len - 1)..=row.all() {
            if mask.count_ones() as usize == self.size {
                sets.push(self.completions.get(&row.key(mask)).map_or(&[], FixedBitSet::as_slice));
            }
        }
        let words = sets.iter().map(|set| set.len()).min().unwrap_or(0);
        (0..words).flat_map(move |at| {
            let common = sets.iter().fold(Block::MAX, |word, set| word & set[at]);
            members(common as u64).map(move |bit| at as Id * Block::BITS + bit as Id)
        })
    }
}
