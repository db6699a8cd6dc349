//! What the code that `tas!` generates for a process calls. This is not a public interface.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::port::Port;
pub use super::port::Role;
pub use super::process::Label;
use super::process::{Description, Process, SpokeDeclaration};
use super::spokes::{self, Spokes};
use crate::local::{Bounds, Domain, Fault, Finite, Program, Steps, guarded};

/// The label of a step that sends or receives `message`.
pub fn message<T: Finite>(message: T, bounds: Bounds, sends: bool) -> Result<Label, Fault> {
    match message.finite_index(bounds) {
        Some(number) => Ok(if sends { Label::Send(number) } else { Label::Receive(number) }),
        None => Err(Fault::out_of_range("messages", message, &Domain::of::<T>(bounds))),
    }
}

/// Runs a part of a rule once for each way to answer its questions about spokes.
pub fn each_answer<'a>(
    steps: &mut Steps<'a, Label>,
    mut code: impl FnMut(&mut Steps<'a, Label>) -> Result<(), Fault>,
) {
    spokes::explore(&mut || (steps.rule, guarded(|| code(steps)).and_then(|result| result)));
}

/// Runs the rest of a rule for each spoke that it may choose, given by its value and an index.
pub fn each_spoke<'a, T: Finite>(
    steps: &mut Steps<'a, Label>,
    spokes: Spokes<T>,
    mut code: impl FnMut(&mut Steps<'a, Label>, T, usize) -> Result<(), Fault>,
) {
    spokes.choose(|value, index| each_answer(steps, |steps| code(steps, value, index)));
}

/// The label of a step that leaves the `spokes` variables of its process like this.
pub fn accessed<T: Finite, const N: usize>(variables: [Spokes<T>; N]) -> Result<Label, Fault> {
    spokes::record(&variables.map(Spokes::handle)).map(Label::Spokes)
}

/// Pairs two ports, or two arrays of the same length element by element.
pub fn pairs<T: IntoIterator<Item = Port>>(one: T, other: T) -> impl Iterator<Item = (Port, Port)> {
    one.into_iter().zip(other)
}

/// How a process under construction meets other nodes.
#[derive(Default)]
pub struct Definition {
    roles: Vec<Role>,
    messages: Option<Domain>,
    spokes: Vec<SpokeDeclaration>,
    symmetries: Vec<Vec<(Port, Port)>>,
}

impl Definition {
    /// Says what the next `count` variables are for.
    pub fn variables(&mut self, role: Role, count: usize) {
        self.roles.extend(std::iter::repeat_n(role, count));
    }

    /// Declares a `spokes` variable. It is `oblivious` unless a rule has `for` or `update_all`.
    pub fn spokes<T: Finite>(&mut self, name: &'static str, bounds: Bounds, oblivious: bool) {
        let (domain, position) = (Domain::of::<T>(bounds), self.roles.len());
        self.spokes.push(SpokeDeclaration { name, domain, position, oblivious });
    }

    /// Declares the type of the messages.
    pub fn messages<T: Finite>(&mut self, bounds: Bounds) {
        self.messages = Some(Domain::of::<T>(bounds));
    }

    /// Claims that any permutation of `ports` is a symmetry.
    pub fn interchangeable(&mut self, ports: impl IntoIterator<Item = Port>) {
        self.symmetries.extend(ports.into_iter().tuple_windows().map(|pair| vec![pair]));
    }

    /// Claims that making all these swaps at once is a symmetry.
    pub fn swap(&mut self, pairs: impl IntoIterator<Item = (Port, Port)>) {
        self.symmetries.push(pairs.into_iter().collect());
    }

    /// The process.
    pub fn finish(self, has_parameters: bool, program: Program<Label>) -> Process {
        let Self { roles, messages, spokes, symmetries } = self;
        let initial = OnceLock::new();
        Process(Arc::new(Description {
            program,
            has_parameters,
            roles,
            messages,
            spokes,
            symmetries,
            initial,
        }))
    }
}
