//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use tas_runtime::Options;

const STATUSES: &str = "\
Exit status:
  0  Everything asked for was proved
  1  Something is violated, a rule is dead, or the replacement is not faithful (or not exact)
  2  Bad input or usage, a proof that would say nothing, or no property to check
  3  Nothing is violated, but something is unknown, bounded or unsupported";

const SOLVE_STATUSES: &str = "\
Exit status:
  0  These are all the solutions, and there is at least one
  1  There is no solution
  2  Bad input or usage
  3  The list may be incomplete";

const WHEN_STATUSES: &str = "\
Exit status:
  0  The condition is exact, even if it is `false`
  2  Bad input or usage, or a property that says nothing
  3  The condition is sure in one direction only, which standard error names";

/// Check threshold automata (.ta, .eta, .sta) for every number of processes.
#[derive(Parser)]
#[command(name = "tas", version, after_help = STATUSES)]
pub enum Command {
    /// Prove each property of the files, or find its smallest counterexample
    #[command(after_help = STATUSES)]
    Check(Check),
    /// Name the rules that can never fire, which often point to a slip in the model
    #[command(after_help = STATUSES)]
    Lint {
        /// The model files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        time: Time,
    },
    /// Find every value of a file's unknowns with which all its properties hold
    #[command(after_help = SOLVE_STATUSES)]
    Solve {
        /// The model file, with `unknowns` and bounds for them among its assumptions
        file: PathBuf,
        /// Print one line of JSON for each solution, from each unknown to its value
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        time: Time,
    },
    /// Print the condition on the parameters under which a property holds
    #[command(after_help = WHEN_STATUSES)]
    When {
        /// The model file
        file: PathBuf,
        /// The property or witness
        #[arg(long, value_name = "NAME")]
        property: String,
        #[command(flatten)]
        time: Time,
    },
    /// Prove that an abstraction reaches every settled configuration of the original
    #[command(after_help = STATUSES)]
    Refines(Refines),
    /// Print the layers of an automaton, or the cycle that leaves it without any
    Layers {
        /// The model file
        file: PathBuf,
    },
    /// Print a model file as Rust source for the tas! macro
    Import {
        /// The model file
        file: PathBuf,
    },
    /// Print a synchronous abstraction of a module as .sta, once it is proved faithful
    #[command(after_help = STATUSES)]
    Abstract {
        /// The model file
        file: PathBuf,
        #[command(flatten)]
        time: Time,
    },
    /// Draw an automaton
    Draw {
        /// The model file
        file: PathBuf,
        /// Where to write the picture, as its extension says [default: DOT on standard output]
        #[arg(short, long, value_name = "OUT.svg|OUT.dot")]
        output: Option<PathBuf>,
    },
    /// Create a crate with a first protocol, which `cargo test` proves
    New {
        /// The folder to create; its last part names the crate
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Check {
    /// The model files
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Check only this property; may be repeated
    #[arg(long = "property", value_name = "NAME")]
    pub properties: Vec<String>,
    /// Check only the properties of this kind
    #[arg(long)]
    pub kind: Option<Kind>,
    /// Prove the properties through this abstraction
    #[arg(long, value_name = "ABSTRACTION")]
    pub via: Option<PathBuf>,
    #[command(flatten)]
    pub effort: Effort,
    /// How many properties to check at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print one line of JSON for each property
    #[arg(long)]
    pub json: bool,
    /// Also write the verdicts, and counterexamples to step through, as one web page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

#[derive(Args)]
pub struct Refines {
    /// The automaton before the replacement
    pub original: PathBuf,
    /// The automaton after it; names that both have are the kept ones
    pub abstraction: PathBuf,
    /// Also prove that the abstraction adds no behaviour
    #[arg(long)]
    pub exact: bool,
    /// Let the two sides start from different inputs
    #[arg(long)]
    pub ignore_inputs: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Effort {
    /// Look only at runs with at most K synchronous steps
    #[arg(long, value_name = "K")]
    bound: Option<u32>,
    #[command(flatten)]
    time: Time,
}

#[derive(Args)]
pub struct Time {
    /// The time limit of each check [default: $TAS_TIMEOUT, or 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Effort {
    pub fn options(&self) -> Options {
        Options { bound: self.bound, ..self.time.options() }
    }
}

impl Time {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.limits.time = self.timeout;
        options
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// A finite run can refute it
    Safety,
    /// Every other property
    Liveness,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.ok_or("expected a number of seconds, such as 30 or 0.5")
}
