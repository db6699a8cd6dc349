//! `A with first: R, second: S`, as `tas!` keeps it.
//!
//! Each stage of a chain is a whole automaton, so all of them together take quadratic time and
//! space. The macro needs only the last. The others are built when a check first asks for them.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::in_module::Host;
use crate::{Automaton, ModelError, Parts, Replacement};

/// A replacement, and the instance that it is applied to unless that is the whole automaton.
type Link = (Option<String>, Replacement);

/// Replacements that are applied one after the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chain {
    original: Automaton,
    links: Vec<Link>,
    /// The result. Its name and its claims may be changed.
    pub abstraction: Automaton,
    #[serde(skip)]
    stages: OnceLock<Option<Replacement>>,
}

/// The index of the first link that does not apply, the automaton before it, and the reason.
type Broken = (usize, Automaton, ModelError);

impl Chain {
    /// Applies `links` to `original`.
    pub fn new(original: &Automaton, links: Vec<Link>) -> Result<Self, Broken> {
        let slowly = || link_by_link(original, &links).map(|chain| chain.abstraction().clone());
        let abstraction = at_once(original, &links).map_or_else(slowly, Ok)?;
        Ok(Self { original: original.clone(), links, abstraction, stages: OnceLock::new() })
    }

    /// The chain with all its stages. It is none only if they do not lead to the abstraction.
    pub(crate) fn replacement(&self) -> Option<&Replacement> {
        let build = || {
            let mut chain = link_by_link(&self.original, &self.links).ok()?;
            let last = std::mem::replace(chain.stages.last_mut()?, self.abstraction.clone());
            last.0.first_difference(&self.abstraction.0).is_none().then_some(chain)
        };
        self.stages.get_or_init(build).as_ref()
    }
}

fn link_by_link(original: &Automaton, links: &[Link]) -> Result<Replacement, Broken> {
    links.iter().enumerate().try_fold(Replacement::identity(original), |chain, (index, link)| {
        let longer = match link {
            (Some(instance), next) => chain.then_in(instance, next),
            (None, next) => chain.then(next),
        };
        longer.map_err(|error| (index, chain.abstraction().clone(), error))
    })
}

/// The last stage, if each link is about one instance and touches nothing outside it. Then the
/// names that they remove can all be taken out at the end. It is none if a link has a mistake.
fn at_once(original: &Automaton, links: &[Link]) -> Option<Automaton> {
    let mut host = Host::new(original, original.name());
    for (path, replacement) in links {
        let (index, modules) = host.parts().modules_after(path.as_ref()?, replacement).ok()?;
        for module in &modules {
            host.swap(index, module).ok()?;
            host.parts().accepts(&host.parts().instances[index]).then_some(())?;
        }
    }
    // A name that is removed and added again is there twice by now, which is a problem.
    host.parts().problems().is_empty().then_some(())?;
    let size = |parts: &Parts| [parts.rules.len(), parts.global_rules.len(), parts.instances.len()];
    let before = size(host.parts());
    host.finish().ok().filter(|result| size(&result.0) == before)
}
