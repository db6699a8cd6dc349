//! Indices of the parts of an automaton.
//!
//! The type parameter names the automaton that an index belongs to, so that `tas!` can keep one
//! automaton's locations from being used with another. It is `()` for models built at run time.

use std::marker::PhantomData;

use derive_where::derive_where;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        // A plain `derive` would demand each trait of `A` too.
        #[derive_where(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(bound = "")]
        pub struct $name<A = ()>(u32, #[derive_where(skip)] PhantomData<fn() -> A>);

        impl<A> $name<A> {
            /// The part that was declared as number `index`, counting from 0.
            pub const fn new(index: usize) -> Self {
                // An index that does not fit is one that no automaton has, so it stays invalid.
                Self(if index > u32::MAX as usize { u32::MAX } else { index as u32 }, PhantomData)
            }

            /// The position among the declarations of its kind, counting from 0.
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The same index, without the type of its automaton.
            pub const fn untyped(self) -> $name {
                $name(self.0, PhantomData)
            }
        }
    };
}

index_type! {
    /// A natural number that is fixed during a run, such as `n` or `t`.
    Parameter
}
index_type! {
    /// A local state of a process. In a formula, the number of processes that are there.
    Location
}
index_type! {
    /// A shared variable, which usually counts the messages of one kind.
    Shared
}
index_type! {
    /// A local rule.
    RuleId
}
index_type! {
    /// A global rule.
    GlobalRuleId
}
