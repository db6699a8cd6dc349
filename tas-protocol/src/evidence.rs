//! The results of checks, as generated tests and reports read them.

use tas_core::evidence::Evidence;
#[cfg(feature = "pictures")]
use tas_core::picture::playback::Playback;

use crate::decide::DeadRules;
use crate::run::Trace;

impl Evidence for DeadRules {}

impl<P> Evidence for Trace<P> {
    fn is_run(&self) -> bool {
        true
    }

    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        Some(crate::picture::play(&self.untyped()))
    }
}
