//! Keeping deadlines inside the checker's code.

use std::sync::Arc;

use murphy_checker::base::lookout::{self, Lookout};

use crate::Error;

/// The result of `work` in the checker's code. If `check` fails meanwhile, that may end the work
/// early, with the same reason.
pub(super) fn stoppable<R>(
    check: impl Fn() -> Result<(), Error> + Send + Sync + 'static,
    work: impl FnOnce() -> Result<R, murphy_checker::Error>,
) -> Result<R, Error> {
    let lookout: Lookout = Arc::new(move || check().err().map(|reason| reason.to_string()));
    Ok(lookout::during(Some(lookout), work)?)
}

#[cfg(test)]
mod tests {
    use murphy_checker::Limits;
    use murphy_checker::base::meter::Meter;

    use super::{Error, stoppable};

    #[test]
    fn endless_work_stops_with_the_reason_of_its_check() {
        let meter = Meter::new(&Limits::default());
        let endless = || -> Result<(), murphy_checker::Error> {
            loop {
                meter.spend(1)?;
            }
        };
        let late = || Err(Error::Stopped("too late".into()));
        assert_eq!(stoppable(late, endless), late());
    }
}
