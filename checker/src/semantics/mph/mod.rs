//! What a `.mph` model means. Read this beside `docs/reference/language.md`.
//!
//! [`Model::load`] looks every name up once and turns each expression into a closure. Scope and
//! purity are checked then, and types as the code runs. A [`Model`] then answers two questions:
//! what a part does in one step, and whether a property is true in a state.
//!
//! Code that does not give a value stops in one of three ways, which are never confused. A
//! [`Failure`] is behaviour of the model, such as a false `assert`. A type error is a rejection.
//! Running out of steps is a limit.
//!
//! | Module | Holds |
//! |---|---|
//! | `value`, `types`, `bounds`, `model` | The data: what a loaded model consists of |
//! | `code`, `effects`, `stop` | Code that is ready to run, what it may do, and how it stops |
//! | `resolve` | From the syntax tree to a model. Each form's order of evaluation is written here |
//! | `evaluate` | What that code calls as it runs: operators, collections, checks and messages |
//! | `step`, `property`, `progress` | The two questions |
//! | `ensure` | How a step notes whether it keeps each `ensure`, for a property to read |
//! | `costs` | What each operation adds to the meter. An auditor may skip it |

mod bounds;
mod code;
mod costs;
mod effects;
mod ensure;
mod evaluate;
mod model;
mod progress;
mod property;
mod resolve;
mod step;
mod stop;
mod types;
mod value;

pub use murphy_formats::mph::{Fairness, GroupKind, Network, ProgressKind, PropertyKind, Storage};

pub use self::bounds::{Bounds, Budget, PerBudget};
pub use self::evaluate::{Accesses, Execution, Given, Read, World};
pub use self::model::{
    Action, Constant, Ensure, FIELDS, Field, Home, MessageKind, Model, Node, Property, Role,
    TIMERS, Timer, UP,
};
pub use self::progress::{Progress, Truth};
pub use self::property::{Instance, PropertyValue};
pub use self::resolve::{Environment, Resolver};
pub use self::step::{Emission, End, Message, Source, Step, Timed, Trigger};
pub use self::stop::{Failure, Unwound};
pub use self::types::{Signature, Type};
pub use self::value::{Compound, NodeId, RoleId, TypeId, Value};
