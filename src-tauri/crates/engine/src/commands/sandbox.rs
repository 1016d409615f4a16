//! Which sandbox commands run in.

use std::sync::Arc;

use kalfa_protocol::{Failure, Problem, SandboxChoice, SandboxOptions, SandboxState, USUAL_IMAGE};
use kalfa_sandbox::{Containers, Sandbox};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::log::Settings;
use crate::{Engine, variable};

/// What came of trying out the choice. It is replaced to try again.
#[derive(Default)]
pub(crate) struct Probed(Mutex<Arc<OnceCell<Arc<Sandbox>>>>);

impl Probed {
    pub fn state(&self) -> SandboxState {
        self.0.lock().get().map_or(SandboxState::Checking, |sandbox| sandbox.state())
    }

    pub fn forget(&self) {
        *self.0.lock() = Arc::default();
    }
}

impl Engine {
    pub async fn sandbox_state(&self) -> Result<SandboxState, Failure> {
        Ok(self.sandbox().await?.state())
    }

    pub(crate) async fn sandbox(&self) -> Result<Arc<Sandbox>, Failure> {
        let (probed, choice) = (self.probed.0.lock().clone(), choice(&self.log.settings()?)?);
        Ok(probed.get_or_init(async || Arc::new(Sandbox::probe(&choice).await)).await.clone())
    }
}

pub(crate) fn options(settings: &Settings) -> SandboxOptions {
    SandboxOptions {
        chosen: choice(settings).unwrap_or_default(),
        is_fixed: variable("KALFA_SANDBOX").is_some(),
        engine: Containers::installed().next().map(|engine| engine.name.to_owned()),
        usual_image: USUAL_IMAGE.to_owned(),
        can_reduce: Sandbox::can_reduce(),
    }
}

fn choice(settings: &Settings) -> Result<SandboxChoice, Problem> {
    match variable("KALFA_SANDBOX").as_deref() {
        None => Ok(settings.sandbox.clone()),
        Some("native") => Ok(SandboxChoice::Native),
        Some("reduced") => Ok(SandboxChoice::Reduced),
        Some("container") => {
            Ok(SandboxChoice::Container { image: variable("KALFA_IMAGE").unwrap_or(USUAL_IMAGE.into()) })
        }
        Some(_) => Err(Problem::BadSandbox),
    }
}
