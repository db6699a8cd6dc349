//! Whether one automaton reaches every settled configuration that another does.
//!
//! A *point* is what the two are compared by: the parameters, the kept part of the start if inputs
//! are tied, and the kept part of a settled end. Instead of one quantified formula, the points of
//! the second automaton are collected as [`Regions`]. The first automaton is encoded so that all its
//! runs are solutions, and when that has no point left outside the regions, the inclusion is proved.
//!
//! If that takes long, the small instances of the first automaton are also searched, in order. The
//! first point that they find outside the regions is the least difference.

use std::time::{Duration, Instant};

use super::Difference;
use super::pairing::{kept, settled};
use super::regions::Regions;
use super::stepwise::uncopied;
use crate::engine::{Endpoints, Enumerated, Enumeration, Outcome, Prepared, Realised, Rules, Want};
use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::model::Term;
use crate::verdict::{Stop, Unknown};

/// The global steps that are compared if an automaton is not layered and the user gives no bound.
const DEFAULT_BOUND: u32 = 4;

/// Whether one automaton has every point of another.
#[derive(PartialEq, Eq)]
pub(super) enum Inclusion {
    Included,
    /// It has those that take at most this many global steps.
    IncludedWithin(u32),
    /// It lacks one. The least is given if it was wanted.
    Missed(Option<Difference>),
}

/// Whether `second` has every point of `first`.
pub(super) fn includes<'a>(
    first: &'a Prepared,
    second: &'a Prepared,
    tied: bool,
    want: Want,
    bound: Option<u32>,
    budget: &Budget,
) -> Result<Inclusion, Stop> {
    let kept = kept(&first.automaton, &second.automaton);
    let fixed = |term: &Term| matches!(term, Term::Parameter(_));
    let at_start = kept.iter().filter(|(term, _)| tied || fixed(term)).map(|pair| (pair, false));
    let at_end = kept.iter().filter(|(term, _)| !fixed(term)).map(|pair| (pair, true));
    let coordinates =
        at_start.chain(at_end).map(|((a, b), end)| ((a.clone(), end), (b.clone(), end)));
    let (ours, theirs) = coordinates.unzip();
    let side = |own: &'a Prepared, other: &Prepared, coordinates| {
        let settled = settled(&own.automaton, &other.automaton);
        Endpoints::new(own, &own.system.space, settled, coordinates, budget)
    };
    let (mut ours, theirs) = (side(first, second, ours)?, side(second, first, theirs)?);
    let layered = first.cycle.is_none() && second.cycle.is_none();
    first.check_bound(bound)?;
    let bound = bound.unwrap_or(DEFAULT_BOUND);
    let steps = if layered { usize::MAX } else { bound as usize };

    let included = if layered { Inclusion::Included } else { Inclusion::IncludedWithin(bound) };
    ours.needed = uncopied(&first.automaton, &second.automaton, budget)?;
    if ours.needed == Some(Rules::default()) {
        return Ok(included);
    }

    // The rest of the time is for the run to the difference.
    let most = &budget.most();
    let missed =
        missed_point(&ours, Regions::new(&theirs, bound as usize, most), steps, want, most);
    let Missed { point, is_least } = match missed {
        Ok(None) => return Ok(included),
        Ok(Some(_)) if want == Want::Any => return Ok(Inclusion::Missed(None)),
        Ok(Some(missed)) => missed,
        Err(Stop::Unknown(why)) => return Err(budget.blame(why).into()),
        Err(error) => return Err(error),
    };
    let within = Some(bound).filter(|_| !layered);
    let Outcome::Run(mut run) = first.find(&ours.reaches(&point), Want::Least, within, budget)?
    else {
        return Err(Stop::internal("a configuration that was reached is unreachable"));
    };
    if !is_least {
        run.note("this difference may not be the smallest: the search for that was cut short");
    }
    let other = second.automaton.name().to_owned();
    Ok(Inclusion::Missed(Some(Difference { run, other, tied, added: false })))
}

/// A point of the first automaton that the second lacks.
struct Missed {
    point: Vec<i64>,
    is_least: bool,
}

/// A point of the runs of `ours` with at most `steps` global steps that `regions` cannot cover.
fn missed_point(
    ours: &Endpoints,
    mut regions: Regions,
    steps: usize,
    want: Want,
    budget: &Budget,
) -> Result<Option<Missed>, Stop> {
    let (mut relaxed, mut excluded) = (ours.all(steps, budget)?, 0);
    let (started, mut searching) = (Instant::now(), Duration::ZERO);
    let mut enumeration = Some(Enumeration::new(ours, steps, budget));
    // The least difference so far, as the values that are minimised and its point.
    let mut least: Option<(Vec<i128>, Vec<i64>)> = None;
    // Minimising is dear, so it waits for a difference, or for a run that is too long to order.
    let mut minimise_next = false;
    let mut search = || -> Result<(), Stop> {
        loop {
            let solving = started.elapsed() - searching;
            if let Some(instances) = &mut enumeration
                && solving > budget.tuning.comparison_turn
                && searching
                    < solving.mul_f64(budget.tuning.search_shares[usize::from(least.is_some())])
            {
                match instances.next(|point| regions.cover(point)) {
                    Ok(Enumerated::Covered) => {}
                    Ok(Enumerated::Missed(point)) => {
                        least = Some((Vec::new(), point));
                        return Ok(());
                    }
                    Ok(Enumerated::GaveUp) | Err(Stop::Unknown(_)) => enumeration = None,
                    Err(error) => return Err(error),
                }
                searching = started.elapsed() - solving;
                continue;
            }
            regions.found[excluded..].iter().for_each(|region| relaxed.exclude(region));
            excluded = regions.found.len();
            let (order, is_least) = (relaxed.smallness(), std::mem::take(&mut minimise_next));
            if let Some((values, _)) = &least {
                relaxed.solver.assert(&precedes(&order, values));
            }
            let Some(mut solution) = relaxed.solver.solve()? else { return Ok(()) };
            if is_least {
                relaxed.solver.scoped(|solver| solver.minimise(&order, &mut solution))?;
            }
            let point = relaxed.point_of(&solution)?;
            if regions.cover(&point)? {
                continue;
            }
            match relaxed.realise(&solution)? {
                Realised::Refined => excluded = 0,
                Realised::Stuck if is_least => return Err(Unknown::unordered().into()),
                Realised::Stuck => minimise_next = true,
                Realised::Run(_) => {
                    least =
                        Some((order.iter().map(|sum| sum.evaluate(&solution)).collect(), point));
                    minimise_next = true;
                    if is_least || want == Want::Any {
                        return Ok(());
                    }
                }
            }
        }
    };
    match (search(), least) {
        // Once a difference is known, nothing that happens while making it smaller can lose it.
        (outcome @ (Ok(()) | Err(Stop::Unknown(_))), Some((_, point))) => {
            Ok(Some(Missed { point, is_least: outcome.is_ok() }))
        }
        (outcome, _) => outcome.map(|()| None),
    }
}

/// That `sums` come before `values` in lexicographic order.
fn precedes(sums: &[Sum], values: &[i128]) -> Prop {
    sums.iter().zip(values).rfold(Prop::FALSE, |later, (sum, &value)| {
        sum.clone().at_most(value) & (sum.clone().at_most(value - 1) | later)
    })
}
