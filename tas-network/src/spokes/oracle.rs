//! Runs the user's code once for each way in which its questions about spokes can be answered.
//!
//! A handle must be `Copy` and work in any function of the user's, so it cannot borrow the oracle.
//! The oracle is in a thread-local variable while the code runs.

use std::cell::RefCell;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use tas_core::local::{Bounds, Fault, purity};
use tas_core::verdict::Unknown;

use super::access::Access;
use crate::meter::Meter;

/// The most ways through the rules of one local state.
const MAX_PATHS: u32 = 1 << 20;

/// The rule that was running last, and how the run ended.
pub type Ran = (Option<usize>, Result<(), Fault>);

/// Which `spokes` variable a handle stands for, and after which writes. Version 0 is before any.
#[derive(Clone, Copy)]
pub struct Handle {
    pub variable: usize,
    version: usize,
}

/// The values of the spokes after some writes.
#[derive(Clone)]
struct Version {
    chosen: Vec<u64>,
    /// For each id, what a spoke that started with that value has now.
    remaining: Rc<[u64]>,
}

/// What the runs of the user's code found out.
#[derive(Default, PartialEq)]
pub struct Answers {
    /// For each call of [`record`], the access to each `spokes` variable.
    pub accesses: Vec<Vec<Access>>,
    /// The ways that end in a fault, each with its rule.
    pub faults: Vec<(Option<usize>, Fault, Vec<Access>)>,
}

pub struct Oracle {
    bounds: Bounds,
    /// The conditions on the current way. A chosen spoke has the value that the rule last saw.
    path: Vec<Access>,
    /// A fault on the current way. The user's code runs on, but its result is ignored.
    fault: Option<Fault>,
    /// The answers to give in the innermost [`explore`], and how many were given.
    script: (Vec<bool>, usize),
    versions: Vec<Version>,
    answers: Answers,
    paths: u32,
    meter: Meter,
    stopped: Option<Unknown>,
}

thread_local! {
    static CURRENT: RefCell<Option<Oracle>> = const { RefCell::new(None) };
}

fn with<T>(action: impl FnOnce(&mut Oracle) -> T) -> T {
    CURRENT.with_borrow_mut(|oracle| action(oracle.as_mut().expect("spokes outlive their rule")))
}

impl Oracle {
    /// [Explores](explore) `code` on spokes whose values are among `values`.
    pub fn run(
        values: &Rc<[u64]>,
        bounds: Bounds,
        meter: &mut Meter,
        code: &mut dyn FnMut() -> Ran,
    ) -> Result<Answers, Unknown> {
        let outer = CURRENT.replace(Some(Self {
            bounds,
            path: Vec::new(),
            fault: None,
            script: (Vec::new(), 0),
            versions: vec![Version { chosen: Vec::new(), remaining: values.clone() }],
            answers: Answers::default(),
            paths: 0,
            meter: *meter,
            stopped: None,
        }));
        explore(code);
        let oracle = CURRENT.replace(outer).expect("it was put there above");
        *meter = oracle.meter;
        oracle.stopped.map_or(Ok(oracle.answers), Err)
    }

    fn work(&mut self, units: usize) {
        if let Err(why) = self.meter.work(units as u64) {
            self.stopped = Some(why);
        }
    }

    /// Whether a spoke that is not chosen has one of `values`.
    fn ask(&mut self, variable: usize, values: FixedBitSet) -> bool {
        let access = &mut self.path[variable];
        if let Some(answer) = access.implies(&values).or(self.fault.is_some().then_some(false)) {
            return answer;
        }
        let (answers, given) = &mut self.script;
        if *given == answers.len() {
            answers.push(false);
        }
        *given += 1;
        if answers[*given - 1] {
            access.witnesses.push(values);
        } else {
            access.forbidden.union_with(&values);
        }
        answers[*given - 1]
    }

    fn contents(&self, handle: Handle) -> Version {
        let mut version = self.versions[handle.version].clone();
        for (id, _) in &self.path[handle.variable].chosen[version.chosen.len()..] {
            version.chosen.push(version.remaining[*id]);
        }
        version
    }

    fn store(&mut self, handle: Handle, version: Version) -> Handle {
        self.versions.push(version);
        Handle { version: self.versions.len() - 1, ..handle }
    }

    /// Moves the script on to the next way, depth first. Returns whether there is one.
    fn advance(&mut self) -> bool {
        let answers = &mut self.script.0;
        let last_no = answers.iter().rposition(|answer| !answer);
        answers.truncate(last_no.unwrap_or(0));
        answers.push(true);
        self.script.1 = 0;
        last_no.is_some() && self.stopped.is_none() && self.paths <= MAX_PATHS
    }
}

/// A handle for the next `spokes` variable and the range of its values, if an oracle is running.
pub fn open() -> Option<(Handle, Bounds)> {
    CURRENT.with_borrow_mut(|oracle| {
        let oracle = oracle.as_mut()?;
        oracle.path.push(Access::default());
        Some((Handle { variable: oracle.path.len() - 1, version: 0 }, oracle.bounds))
    })
}

/// Makes the current way end in `fault`.
pub fn fail(fault: Fault) {
    with(|oracle| _ = oracle.fault.get_or_insert(fault));
}

/// Runs `code` for each way to answer its questions.
pub fn explore(code: &mut dyn FnMut() -> Ran) {
    if with(|oracle| oracle.fault.is_some() || oracle.stopped.is_some()) {
        return;
    }
    let (path, script, versions) = with(|oracle| {
        (oracle.path.clone(), std::mem::take(&mut oracle.script), oracle.versions.len())
    });
    let mut has_more = true;
    while has_more {
        let (rule, result) = code();
        has_more = with(|oracle| {
            oracle.work(1);
            oracle.paths += 1;
            let taken = std::mem::replace(&mut oracle.path, path.clone());
            if let Some(fault) = oracle.fault.take().or(result.err()) {
                oracle.answers.faults.push((rule, fault, taken));
            }
            if oracle.paths == MAX_PATHS + 1 {
                oracle.answers.faults.push((rule, Fault::TooManyChoices(MAX_PATHS), Vec::new()));
            }
            oracle.versions.truncate(versions);
            oracle.advance()
        });
    }
    with(|oracle| oracle.script = script);
}

/// Notes that the current way ends with the spokes as in `handles`, or unchanged if there are none.
/// Returns its index in [`Answers::accesses`].
pub fn record(handles: &[Option<Handle>]) -> Result<usize, Fault> {
    with(|oracle| {
        oracle.fault.clone().map_or(Ok(()), Err)?;
        let (mut accesses, values) = (oracle.path.clone(), oracle.versions[0].remaining.clone());
        for (variable, (handle, access)) in handles.iter().zip(&mut accesses).enumerate() {
            let handle = handle.filter(|handle| handle.variable == variable);
            let swapped = Fault::Forbidden("replaces its spokes by other spokes");
            let Version { chosen, remaining } = oracle.contents(handle.ok_or(swapped)?);
            access.chosen.iter_mut().zip(chosen).for_each(|(spoke, after)| spoke.1 = after);
            access.map =
                (!Rc::ptr_eq(&remaining, &values) && remaining != values).then_some(remaining);
        }
        oracle.answers.accesses.push(accesses);
        Ok(oracle.answers.accesses.len() - 1)
    })
}

/// The images under `closure` of the chosen spokes, and of each value that another spoke may have.
fn apply(
    handle: Handle,
    closure: &dyn Fn(u64) -> Result<u64, Fault>,
    mut image: impl FnMut(usize, u64),
) -> Vec<u64> {
    let (Version { chosen, remaining }, forbidden, is_over) = with(|oracle| {
        let version = oracle.contents(handle);
        oracle.work(version.remaining.len());
        let is_over = oracle.fault.is_some() || oracle.stopped.is_some();
        (version, oracle.path[handle.variable].forbidden.clone(), is_over)
    });
    if is_over {
        return chosen;
    }
    for (id, &value) in remaining.iter().enumerate() {
        if forbidden.contains(id) {
            continue;
        }
        match purity::call(&|| closure(value)) {
            Ok(result) => image(id, result),
            // The closure may fail on a value as long as no spoke has that value.
            Err(fault) => {
                let mut only = FixedBitSet::with_capacity(remaining.len());
                only.insert(id);
                if with(|oracle| oracle.ask(handle.variable, only)) {
                    fail(fault);
                    return chosen;
                }
            }
        }
    }
    let call = |&value| purity::call(&|| closure(value)).map_err(fail).unwrap_or(value);
    chosen.iter().map(call).collect()
}

/// Whether some spoke passes `test`.
pub fn any(handle: Handle, test: &dyn Fn(u64) -> bool) -> bool {
    let mut passing = FixedBitSet::with_capacity(with(|oracle| oracle.versions[0].remaining.len()));
    let chosen =
        apply(handle, &|value| Ok(test(value).into()), |id, passes| passing.set(id, passes == 1));
    chosen.contains(&1) || with(|oracle| oracle.ask(handle.variable, passing))
}

/// The spokes after each was rewritten by `update`.
pub fn update_all(handle: Handle, update: &dyn Fn(u64) -> Result<u64, Fault>) -> Handle {
    let mut remaining = with(|oracle| oracle.versions[0].remaining.to_vec());
    let chosen = apply(handle, update, |id, value| remaining[id] = value);
    with(|oracle| oracle.store(handle, Version { chosen, remaining: remaining.into() }))
}

/// Calls `code` with each value that one more chosen spoke may have, and with that spoke's index.
pub fn choose(handle: Handle, code: &mut dyn FnMut(u64, usize)) {
    let (before, values) =
        with(|oracle| (oracle.path[handle.variable].clone(), oracle.contents(handle).remaining));
    for id in (0..values.len()).filter(|id| !before.forbidden.contains(*id)) {
        let mut access = before.clone();
        access.chosen.push((id, values[id]));
        access.witnesses.retain(|set| !set.contains(id));
        with(|oracle| oracle.path[handle.variable] = access);
        code(values[id], before.chosen.len());
    }
    with(|oracle| oracle.path[handle.variable] = before);
}

/// A rule works on a copy of a chosen spoke, whose value is now `copy`. Passes a write to the copy
/// on to the spokes, or the reverse. Returns the spokes and the value for the copy.
pub fn reconcile(handle: Handle, index: usize, copy: u64) -> (Handle, u64) {
    with(|oracle| {
        let mut version = oracle.contents(handle);
        let seen = oracle.path[handle.variable].chosen[index].1;
        if copy != seen && version.chosen[index] != seen {
            let both = "writes to one spoke and to all spokes in the same statement";
            oracle.fault.get_or_insert(Fault::Forbidden(both));
        }
        let value = if copy == seen { version.chosen[index] } else { copy };
        version.chosen[index] = value;
        oracle.path[handle.variable].chosen[index].1 = value;
        (oracle.store(handle, version), value)
    })
}
