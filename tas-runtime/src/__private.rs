//! Items used by the expansion of `tas!` and by the command. This is not a public interface.

pub use tas_core::declared::{Declared, Model};
pub use tas_core::evidence::{Evidence, describe};
pub use tas_core::local;
pub use tas_core::testing::{Expect, conclude};
pub use tas_network::define as network;
pub use tas_protocol::generated as protocol;
