//! What `tas!` calls before `+`, `-` and `*` in a rule or a predicate, so that integers never wrap.
//! This is not a public interface.
//!
//! `(&Operands(&a, &b)).refuse_overflow(..)` finds the method of [`Integers`] if that applies, and
//! otherwise, with one more `&`, that of [`Others`]. So types with their own operators still work.

/// An operation that can overflow.
#[derive(Clone, Copy)]
pub enum Operation {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
}

/// The two sides of an operator.
pub struct Operands<'a, L, R>(pub &'a L, pub &'a R);

/// A primitive integer, or a reference to one.
pub trait Integer {
    /// The integer itself.
    type Value;

    /// Its value.
    fn value(&self) -> Self::Value;

    /// Whether the result does not fit the type.
    fn overflows(&self, operation: Operation, right: Self::Value) -> bool;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Integer for $type {
            type Value = Self;

            #[inline(always)]
            fn value(&self) -> Self {
                *self
            }

            #[inline(always)]
            fn overflows(&self, operation: Operation, right: Self) -> bool {
                match operation {
                    Operation::Add => self.overflowing_add(right).1,
                    Operation::Subtract => self.overflowing_sub(right).1,
                    Operation::Multiply => self.overflowing_mul(right).1,
                }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Integer> Integer for &T {
    type Value = T::Value;

    fn value(&self) -> T::Value {
        T::value(self)
    }

    fn overflows(&self, operation: Operation, right: T::Value) -> bool {
        T::overflows(self, operation, right)
    }
}

/// Operands that are integers.
pub trait Integers {
    /// Panics if the operation would overflow.
    fn refuse_overflow(&self, operation: Operation);
}

impl<L: Integer, R: Integer<Value = L::Value>> Integers for Operands<'_, L, R> {
    #[inline(always)]
    #[track_caller]
    fn refuse_overflow(&self, operation: Operation) {
        if self.0.overflows(operation, self.1.value()) {
            match operation {
                Operation::Add => panic!("`+` overflows"),
                Operation::Subtract => panic!("`-` overflows"),
                Operation::Multiply => panic!("`*` overflows"),
            }
        }
    }
}

/// All other operands.
pub trait Others {
    /// Leaves the matter to the operator.
    fn refuse_overflow(&self, _: Operation) {}
}

impl<L, R> Others for &Operands<'_, L, R> {}
