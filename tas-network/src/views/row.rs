//! A few nodes of a global state.

/// The most users in a view.
pub const MAX_VIEW: usize = 4;
/// The most users in a row: a view, a mover and three spokes that it chooses.
pub const MAX_ROW: usize = 8;

/// The number that a [`System`](super::system::System) gives to a local state.
pub type Id = u32;
/// Stands for any state, and is above all that are real.
pub const HOLE: Id = (1 << 24) - 1;

/// A view: its users two by two, and then its controller with [`Row::adjacent`] in the top byte.
pub type Key = (u64, u64, u32);

/// How the users of a row are arranged.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Unordered,
    Line,
    /// A line from the head round to the head, in which it also matters who is next to whom.
    Ring,
}

/// The controller and some users. A user keeps its *index* when others are added, but not its
/// *position* in the order.
#[derive(Clone, Copy)]
pub struct Row {
    pub order: Order,
    pub control: Id,
    pub len: usize,
    pub users: [Id; MAX_ROW],
    /// The index of the user at each position.
    pub indices: [u8; MAX_ROW],
    /// On a ring, bit `p` says that the user at position `p` is next to the node before it, and bit
    /// `len` that the last is next to the head. Otherwise at least one node is between the two.
    pub adjacent: u16,
}

/// Where a user is added to a row.
#[derive(Clone, Copy)]
pub struct Gap {
    pub position: usize,
    /// On a ring, whether it is next to the node before (bit 0) and to the node after (bit 1).
    adjacent: u16,
}

impl Row {
    pub fn empty(order: Order, control: Id) -> Self {
        let (users, indices) = ([0; MAX_ROW], [0, 1, 2, 3, 4, 5, 6, 7]);
        Self { order, control, len: 0, users, indices, adjacent: 0 }
    }

    pub fn from_key(order: Order, size: usize, key: Key) -> Self {
        let mut row = Self::empty(order, key.2 & HOLE);
        (row.len, row.adjacent) = (size, (key.2 >> 24) as u16);
        let users = [key.0 as Id, (key.0 >> 32) as Id, key.1 as Id, (key.1 >> 32) as Id];
        row.users[..MAX_VIEW].copy_from_slice(&users);
        row
    }

    /// The view of the users whose indices are the bits of `mask`.
    pub fn key(&self, mask: u32) -> Key {
        let (mut users, mut count, mut adjacent) = ([0; MAX_VIEW], 0, 0);
        let (mut position, mut is_unbroken) = (0, true);
        while position < self.len {
            let index = self.indices[position] as usize;
            if mask >> index & 1 == 1 {
                adjacent |= (self.adjacent >> position & is_unbroken as u16) << count;
                let mut at = count;
                while matches!(self.order, Order::Unordered)
                    && at > 0
                    && users[at - 1] > self.users[index]
                {
                    users[at] = users[at - 1];
                    at -= 1;
                }
                users[at] = self.users[index];
                count += 1;
            }
            is_unbroken = mask >> index & 1 == 1;
            position += 1;
        }
        adjacent |= (self.adjacent >> self.len & is_unbroken as u16) << count;
        let pair = |first: usize| users[first] as u64 | (users[first + 1] as u64) << 32;
        (pair(0), pair(2), self.control | (adjacent as u32) << 24)
    }

    /// The mask of all its users.
    pub fn all(&self) -> u32 {
        (1 << self.len) - 1
    }

    /// The masks of its views with `size` users.
    pub fn masks(&self, size: usize) -> impl Iterator<Item = u32> + use<> {
        (0..=self.all()).filter(move |mask| mask.count_ones() as usize == size)
    }

    pub fn position(&self, index: usize) -> usize {
        self.indices[..self.len].iter().position(|at| *at as usize == index).unwrap_or(0)
    }

    /// Whether the user at `position` is next to the node before it on a ring.
    pub fn is_adjacent(&self, position: usize) -> bool {
        self.adjacent >> position & 1 == 1
    }

    /// Every way to add a user.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> + use<> {
        let (first, kinds) = match self.order {
            Order::Unordered => (self.len, 1),
            Order::Line => (0, 1),
            Order::Ring => (0, 4),
        };
        let closed = self.adjacent;
        let all = (first * kinds..(self.len + 1) * kinds)
            .map(move |n| Gap { position: n / kinds, adjacent: (n % kinds) as u16 });
        all.filter(move |gap| closed >> gap.position & 1 == 0)
    }

    /// The row with one more user, whose index is the old length.
    pub fn with(mut self, user: Id, Gap { position, adjacent }: Gap) -> Self {
        self.users[self.len] = user;
        self.indices.copy_within(position..self.len, position + 1);
        self.indices[position] = self.len as u8;
        let below = self.adjacent & ((1 << position) - 1);
        self.adjacent = below | adjacent << position | (self.adjacent ^ below) << 1;
        self.len += 1;
        self
    }

    /// The rows with one more user, a [`HOLE`], that `owner` has in this `spokes` variable.
    pub fn with_open_spoke(
        self,
        owner: Option<usize>,
        variable: usize,
    ) -> impl Iterator<Item = Self> {
        let longer = self.gaps().map(move |gap| self.with(HOLE, gap));
        longer.filter(move |longer| longer.is_spoke(owner, variable, self.len))
    }

    /// Whether the user `other` is among the spokes that `owner` has in its variable with this
    /// index. A controller, which is no index, has all.
    pub fn is_spoke(&self, owner: Option<usize>, variable: usize, other: usize) -> bool {
        match (owner, self.order) {
            (Some(owner), _) if owner == other => false,
            (Some(owner), Order::Line) => {
                (self.position(other) < self.position(owner)) == (variable == 0)
            }
            _ => true,
        }
    }
}
