//! Properties, witnesses and the goals of replacements, as values that can be checked.

use std::marker::PhantomData;
use std::time::Duration;

use crate::check::{Checker, Proof};
use crate::limits::Options;
use crate::model::{Automaton, ClaimKind, Formula, Replacement};
use crate::replacement::{Difference, Goal};
use crate::thresholds::{self, Condition};
use crate::trace::Trace;
use crate::verdict::{Error, Verdict};

/// A formula that every run of the automaton `A` should satisfy.
#[must_use = "nothing is checked until you call `check`"]
pub struct Property<A = ()> {
    claim: Claim,
    options: Options,
    of: PhantomData<fn() -> A>,
}

/// A formula that some run of the automaton `A` should satisfy.
#[must_use = "nothing is checked until you call `check`"]
pub struct Witness<A = ()> {
    claim: Claim,
    options: Options,
    of: PhantomData<fn() -> A>,
}

/// The claim that a replacement is faithful, or that it is exact.
#[must_use = "nothing is checked until you call `check`"]
pub struct ReplacementClaim {
    replacement: Result<Replacement, Error>,
    goal: Goal,
    options: Options,
}

/// A property or a witness without the type of its automaton, so that its code is compiled once.
struct Claim {
    /// The automaton and the formula, or why the automaton is not well formed.
    subject: Result<(Automaton, Formula), Error>,
    via: Option<Result<Replacement, Error>>,
}

impl Claim {
    fn new(automaton: Result<Automaton, Error>, name: &str) -> Self {
        let subject = automaton.and_then(|automaton| {
            let claim = automaton.claims().iter().find(|claim| claim.name == name);
            let missing = || format!("`{}` has no claim `{name}`", automaton.name());
            let formula = claim.ok_or_else(|| Error::Internal(missing()))?.formula.clone();
            Ok((automaton, formula))
        });
        Self { subject, via: None }
    }

    fn prove(&self, options: &Options) -> Result<Verdict<Proof, Trace>, Error> {
        let (automaton, formula) = self.subject.as_ref().map_err(Clone::clone)?;
        match self.via.clone().transpose()? {
            None => Checker::new(automaton).check(formula, options),
            Some(via) => Replacement::identity(automaton).then(&via)?.prove(formula, options),
        }
    }

    fn find(&self, options: &Options) -> Result<Verdict<Trace, Proof>, Error> {
        let (automaton, formula) = self.subject.as_ref().map_err(Clone::clone)?;
        Checker::new(automaton).find(formula, options)
    }

    fn when(&self, kind: ClaimKind, options: &Options) -> Result<Condition, Error> {
        let (automaton, formula) = self.subject.as_ref().map_err(Clone::clone)?;
        thresholds::when(automaton, kind, formula, options)
    }
}

macro_rules! option_setters {
    () => {
        /// Changes the time limit.
        pub fn timeout(mut self, time: Duration) -> Self {
            self.options.limits.time = Some(time);
            self
        }

        /// Looks only at runs with at most `steps` synchronous steps.
        pub fn bound(mut self, steps: u32) -> Self {
            self.options.bound = Some(steps);
            self
        }

        /// Replaces all options.
        pub fn options(self, options: Options) -> Self {
            Self { options, ..self }
        }
    };
}

/// Something that a property of the automaton `A` can be proved through.
///
/// That is a `replacement ... for A`, an `automaton ... = A with ...`, or a [`Replacement`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an abstraction of `{A}`",
    label = "expected a `replacement ... for {A}` or an `automaton ... = {A} with ...`"
)]
pub trait Abstracts<A> {
    /// The replacement that leads from `A` to the abstraction.
    ///
    /// # Errors
    ///
    /// If it is not well formed.
    fn into_replacement(self) -> Result<Replacement, Error>;
}

#[diagnostic::do_not_recommend]
impl<A> Abstracts<A> for &Replacement {
    fn into_replacement(self) -> Result<Replacement, Error> {
        Ok(self.clone())
    }
}

impl<A> Property<A> {
    /// The property `name` of a model that `tas!` built.
    #[doc(hidden)]
    pub fn new(automaton: Result<Automaton, Error>, name: &str) -> Self {
        Self { claim: Claim::new(automaton, name), options: Options::default(), of: PhantomData }
    }

    option_setters!();

    /// Uses an abstraction to decide the property. The verdict still speaks of `A` itself.
    pub fn via(self, abstraction: impl Abstracts<A>) -> Self {
        Self { claim: Claim { via: Some(abstraction.into_replacement()), ..self.claim }, ..self }
    }

    /// Proves the property for all parameters, or finds its smallest counterexample.
    ///
    /// # Errors
    ///
    /// If the model is not well formed, if nothing satisfies its assumptions or the premise, or if
    /// the abstraction given to [`via`](Self::via) is one of another automaton.
    pub fn check(&self) -> Result<Verdict<Proof, Trace<A>>, Error> {
        Ok(self.claim.prove(&self.options)?.map(|proof| proof, |trace| trace.cast()))
    }

    /// The condition on the parameters, within the assumptions, under which the property holds.
    ///
    /// A bound and an abstraction play no part in it.
    ///
    /// # Errors
    ///
    /// If nothing satisfies the assumptions, or if the property holds everywhere, but vacuously.
    pub fn when(&self) -> Result<Condition, Error> {
        self.claim.when(ClaimKind::Property, &self.options)
    }
}

impl<A> Witness<A> {
    /// The witness `name` of a model that `tas!` built.
    #[doc(hidden)]
    pub fn new(automaton: Result<Automaton, Error>, name: &str) -> Self {
        Self { claim: Claim::new(automaton, name), options: Options::default(), of: PhantomData }
    }

    option_setters!();

    /// Finds the smallest run that shows the witness. It is violated if no run does.
    ///
    /// # Errors
    ///
    /// If the model is not well formed, if nothing satisfies its assumptions, or if the witness
    /// holds only when there are no processes.
    pub fn check(&self) -> Result<Verdict<Trace<A>, Proof>, Error> {
        Ok(self.claim.find(&self.options)?.map(|trace| trace.cast(), |proof| proof))
    }

    /// The condition on the parameters, within the assumptions, under which a run shows it.
    ///
    /// # Errors
    ///
    /// If nothing satisfies the assumptions.
    pub fn when(&self) -> Result<Condition, Error> {
        self.claim.when(ClaimKind::Witness, &self.options)
    }
}

impl ReplacementClaim {
    /// A goal of a replacement that `tas!` built.
    #[doc(hidden)]
    pub fn new(replacement: Result<Replacement, Error>, goal: Goal) -> Self {
        Self { replacement, goal, options: Options::default() }
    }

    option_setters!();

    /// Proves the claim, or finds the smallest configuration that only one side reaches.
    ///
    /// # Errors
    ///
    /// If the replacement is not well formed, or if nothing satisfies the assumptions.
    pub fn check(&self) -> Result<Verdict<Proof, Difference>, Error> {
        self.replacement.as_ref().map_err(Clone::clone)?.check(self.goal, &self.options)
    }
}

impl Automaton {
    /// The property of that name, if there is one.
    pub fn property(&self, name: &str) -> Option<Property> {
        self.has_claim(name, ClaimKind::Property).then(|| Property::new(Ok(self.clone()), name))
    }

    /// The witness of that name, if there is one.
    pub fn witness(&self, name: &str) -> Option<Witness> {
        self.has_claim(name, ClaimKind::Witness).then(|| Witness::new(Ok(self.clone()), name))
    }

    fn has_claim(&self, name: &str, kind: ClaimKind) -> bool {
        self.claims().iter().any(|claim| claim.name == name && claim.kind == kind)
    }
}
