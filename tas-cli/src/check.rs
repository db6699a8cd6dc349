//! `tas check`: the properties run in parallel, and print in the order of the files.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, mpsc};

use itertools::Itertools;
use tas_runtime::__private::warm_up;
use tas_runtime::model::{Claim, ClaimKind};
use tas_runtime::{Automaton, Checker};

use crate::arguments::{Check, Kind};
use crate::failure::Failure;
use crate::task::{Answer, Subject, Task};
use crate::transcript::Transcript;
use crate::{Outcome, files, output};

/// Z3 recurses on deep terms. Only the part of a stack that is used takes memory.
const STACK_SIZE: usize = 64 << 20;

pub fn run(arguments: &Check) -> Outcome {
    warm_up(1);
    let mut transcript = Transcript::open(arguments)?;
    if let Err(failure) = check(arguments, &mut transcript) {
        transcript.fail("tas check", failure);
    }
    transcript.close()
}

fn check(arguments: &Check, transcript: &mut Transcript) -> Result<(), Failure> {
    let via = match &arguments.via {
        Some(path) => Some((transcript.read(path)?, path.as_path())),
        None => None,
    };
    let mut subjects = Vec::new();
    for path in &arguments.files {
        match transcript.read(path).and_then(|automaton| subject(automaton, path, via.as_ref())) {
            Ok(subject) => subjects.push(subject),
            Err(failure) => transcript.fail(path.display(), failure),
        }
    }
    if subjects.is_empty() {
        return Ok(());
    }
    let tasks = select(&subjects, arguments, transcript)?;
    let progress = output::progress(tasks.len());
    for (task, answer) in tasks.iter().zip(start(&tasks, arguments)?) {
        progress.set_message(task.to_string());
        let answer = answer.recv().unwrap_or_else(|_| Answer::crashed());
        progress.suspend(|| transcript.answer(task, &answer));
        progress.inc(1);
    }
    progress.finish_and_clear();
    // Freeing large models and solvers would only delay the exit.
    std::mem::forget(subjects);
    Ok(())
}

fn subject(
    automaton: Automaton,
    path: &Path,
    via: Option<&(Automaton, &Path)>,
) -> Result<Arc<Subject>, Failure> {
    let via =
        via.map(|(other, file)| files::pair((&automaton, path), (other, file))).transpose()?;
    let (file, checker) = (path.display().to_string(), Checker::new(&automaton));
    Ok(Arc::new(Subject { file, automaton, checker, via }))
}

/// The claims that the arguments ask for. Each name must select one, and there must be some.
fn select(
    subjects: &[Arc<Subject>],
    Check { properties, kind, .. }: &Check,
    transcript: &mut Transcript,
) -> Result<Vec<Task>, Failure> {
    let has_kind = |claim: &Claim| kind.is_none_or(|kind| kind == kind_of(claim));
    let claims = || subjects.iter().flat_map(|subject| subject.automaton.claims());
    for name in properties {
        let named = claims().filter(|claim| is_named(claim, name)).collect_vec();
        if named.is_empty() {
            return Err(Failure::unknown_property(name, claims()));
        } else if !named.into_iter().any(has_kind) {
            return Err(Failure::OtherKind(name.clone()));
        }
    }
    let wanted = |claim: &Claim| {
        has_kind(claim)
            && (properties.is_empty() || properties.iter().any(|name| is_named(claim, name)))
    };
    let mut tasks = Vec::new();
    for subject in subjects {
        let before = tasks.len();
        let chosen = subject.automaton.claims().iter().positions(wanted);
        tasks.extend(chosen.map(|index| Task { subject: subject.clone(), index }));
        if tasks.len() == before {
            transcript.warn(&subject.file, "there is no property to check");
        }
    }
    if tasks.is_empty() { Err(Failure::NothingChecked) } else { Ok(tasks) }
}

/// The reader numbers the properties that share a name, so `p` also selects `p.2` and `p.3`.
fn is_named(claim: &Claim, name: &str) -> bool {
    let is_number = |suffix: &str| suffix.chars().all(|char| char == '.' || char.is_ascii_digit());
    let suffix = claim.name.strip_prefix(name);
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.') && is_number(suffix))
}

fn kind_of(claim: &Claim) -> Kind {
    let finite = match claim.kind {
        ClaimKind::Property => claim.formula.is_safety(),
        ClaimKind::Witness => (!claim.formula.clone()).is_safety(),
    };
    if finite { Kind::Safety } else { Kind::Liveness }
}

/// Starts the tasks in order, and returns where each one's answer will arrive.
fn start(tasks: &[Task], arguments: &Check) -> Result<Vec<mpsc::Receiver<Answer>>, Failure> {
    let jobs = arguments.jobs.or_else(|| std::thread::available_parallelism().ok());
    // Each thread that checks pays for a solver of its own, so none is started in vain.
    let threads = jobs.map_or(1, NonZeroUsize::get).min(tasks.len());
    warm_up(threads);
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    pool.panic_handler(drop).build_global()?;
    let options = arguments.effort.options();
    let spawn = |task: Task| {
        let (sender, receiver) = mpsc::sync_channel(1);
        rayon_core::spawn_fifo(move || _ = sender.send(task.answer(&options)));
        receiver
    };
    Ok(tasks.iter().cloned().map(spawn).collect())
}
