//! The results of checks, as verdicts, generated tests and reports read them.

use tas_core::evidence::Evidence;
#[cfg(feature = "pictures")]
use tas_core::picture::playback::Playback;
use tas_core::verdict::Compositional;

use crate::no_proof::NoProof;
use crate::proof::{Explored, Proof};
use crate::trace::Trace;

impl Compositional for Proof {
    type NoProof = NoProof;
}

impl Compositional for Explored {
    type NoProof = NoProof;
}

impl Compositional for Trace {
    type NoProof = NoProof;
}

impl Evidence for Proof {}

impl Evidence for Explored {}

impl Evidence for Trace {
    fn is_run(&self) -> bool {
        true
    }

    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        Some(crate::picture::play(self))
    }
}
