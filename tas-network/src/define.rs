//! What the code that `tas!` generates for a process calls. This is not a public interface.

use itertools::Itertools;

use super::port::Port;
pub use super::port::Role;
use super::process::Process;
pub use super::process::{Description, Label, SpokeDeclaration};
use super::spokes::{self, Spokes};
use tas_core::local::{Bounds, Domain, Fault, Finite, Steps, guarded};

/// The label of a step that sends or receives `message`.
pub fn message<T: Finite>(message: T, bounds: Bounds, sends: bool) -> Result<Label, Fault> {
    match message.finite_index(bounds) {
        Some(number) => Ok(if sends { Label::Send(number) } else { Label::Receive(number) }),
        None => Err(Fault::out_of_range("messages", &message, &Domain::of::<T>(bounds))),
    }
}

/// Runs a part of a rule once for each way to answer its questions about spokes.
pub fn each_answer<'a>(
    steps: &mut Steps<'a, Label>,
    mut code: impl FnMut(&mut Steps<'a, Label>) -> Result<(), Fault>,
) {
    spokes::explore(&mut || (steps.rule, guarded(|| code(steps)).and_then(|result| result)));
}

/// The value of the next `spokes` variable of a state that is being read.
pub fn spokes<T: Finite>(name: &'static str) -> Spokes<T> {
    Spokes::next(name)
}

/// Runs the rest of a rule for each spoke that it may choose, given by its value and an index.
pub fn each_spoke<T: Finite>(spokes: Spokes<T>, code: impl FnMut(T, usize)) {
    spokes.choose(code);
}

/// Makes `copy` and the chosen spoke with this index equal again, after a write to either.
pub fn reconcile<T: Finite>(spokes: &mut Spokes<T>, index: usize, copy: &mut T) {
    spokes.reconcile(index, copy);
}

/// The label of a step that leaves the `spokes` variables of its process like this.
pub fn accessed<T: Finite, const N: usize>(variables: [Spokes<T>; N]) -> Result<Label, Fault> {
    spokes::record(&variables.map(Spokes::handle)).map(Label::Spokes)
}

/// Pairs two ports, or two arrays of the same length element by element.
pub fn pairs<T: IntoIterator<Item = Port>>(one: T, other: T) -> impl Iterator<Item = (Port, Port)> {
    one.into_iter().zip(other)
}

/// Swaps of neighbours among `ports`, which generate all their permutations.
pub fn interchangeable(
    ports: impl Iterator<Item = Port>,
) -> impl Iterator<Item = Vec<(Port, Port)>> {
    ports.tuple_windows().map(|pair| vec![pair])
}

/// The process with this description.
pub fn process(description: Description) -> Process {
    Process(description.into())
}
