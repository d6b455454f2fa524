//! The choices of the start, in a timeline that a person wrote.

use murphy_checker::semantics::cluster::Applied;
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Opening;
use murphy_formats::timeline::Choices;

use crate::Error;
use crate::base::words::counted;
use crate::model::timeline::phrase::start_line;
use crate::report::places::Places;

/// The choices to start with, or why the `written` ones will not do. They may be left out if there is
/// only one way to make them.
pub fn resolve(
    model: &Model,
    written: Option<Choices>,
    places: Places,
) -> Result<Result<Choices, String>, Error> {
    let given: &[u32] = written.as_deref().unwrap_or_default();
    let Opening { applied, options, .. } = Opening::new(model, given)?;
    let met: usize = options.len();
    if written.is_none() && options.iter().any(|&outcomes| outcomes > 1) {
        let example: String = start_line(&vec![0; met]).unwrap_or_default();
        return Ok(Err(format!(
            "the model chooses as it starts, so the timeline must begin with a line such as \
             `{example}`; those choices have {options:?} outcomes"
        )));
    }
    Ok(match applied {
        Applied::Disabled(why) => {
            let among =
                Opening::new(model, &given[..met.min(given.len())])?.options.get(met).copied();
            let reason: String = match (given.get(met), among) {
                (Some(choice), Some(outcomes)) if *choice >= outcomes => {
                    format!("choice {} is {choice}, and must be below {outcomes}", met + 1)
                }
                _ => why.reason.into(),
            };
            let place = why.at.map(|at| format!(", at {}", places.of(at.start)));
            Err(format!("the start is not possible: {reason}{}", place.unwrap_or_default()))
        }
        Applied::Done | Applied::Failed(_) => match written {
            None => Ok(vec![0; met]),
            Some(choices) if choices.len() == met => Ok(choices),
            Some(choices) => Err(format!(
                "the start meets {}, not {}",
                counted(met as u64, "choice"),
                choices.len()
            )),
        },
    })
}
