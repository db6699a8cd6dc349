//! The syntax tree of `tas!` and its parser.
//!
//! Items and statements are cut apart before they are parsed, so a mistake in one hides none in
//! another. Nesting is limited, so no input overflows the stack.

mod attributes;
mod expression;
mod item;
mod name;
mod rule;
mod statement;
mod tokens;

pub use attributes::{Attribute, Attributes};
pub use expression::{Connective, Expr, ExprKind, Operation};
pub use item::{Application, Head, Item, item};
pub use name::{ItemPath, Name};
pub use rule::{Assignment, Global, Moves, Rule};
pub use statement::{Module, Removed, Statement, StatementKind};
pub use tokens::*;
