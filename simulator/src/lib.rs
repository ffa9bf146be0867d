//! Practice calls with no carrier: scenarios, and callees that keep their own record of what they booked.
//!
//! A [`Callee`] shares no phrase list and no value grammar with the evidence engine. It has its own
//! ear and its own wording, so its [`Truth`] is an independent check on a verdict.
//!
//! ```
//! use earwitness_simulator::{AgentKind, Play, Scenario};
//!
//! let scenario = Scenario::built_in("restaurant-reservation-en")?;
//! let played = AgentKind::BuiltIn.play(&Play::new(&scenario, 1))?;
//! assert!(played.record.result.complete);
//! assert_eq!(played.record.result.fields["time"], played.truth.values["time"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod battle;
mod callee;
mod dice;
mod drill;
mod eval;
mod impair;
mod mutation;
mod play;
mod replay;
mod scenario;
mod score;
mod spoken;

pub use agents::{AgentKind, UnknownAgent};
pub use battle::{Battle, Entry};
pub use callee::{Answer, Callee, NoCallee, Truth};
pub use drill::{Drill, Grade};
pub use eval::{Eval, EvalError, Failure, Report, Tally};
pub use impair::{BadImpairment, BadLine, Delivery, Echo, Impairments};
pub use mutation::Mutation;
pub use play::{Play, PlayError, Played};
pub use replay::{AgentState, At, BadMoment, Snapshot, Voided};
pub use scenario::{Difficulty, Domain, Persona, Scenario, ScenarioError, Weights};
pub use score::Score;
