//! Which sandbox commands run in.

use std::sync::Arc;

use kalfa_protocol::{Failure, Problem, SandboxChoice, SandboxOptions, SandboxState, USUAL_IMAGE};
use kalfa_sandbox::{Containers, Sandbox};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::Engine;
use crate::log::Settings;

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
        let (probed, choice) = (self.probed.0.lock().clone(), self.sandbox_choice(&self.log.settings()?)?);
        let probe = async || Arc::new(Sandbox::probe_with(&choice, self.config.bubblewrap.as_deref()).await);
        Ok(probed.get_or_init(probe).await.clone())
    }

    pub(crate) fn sandbox_options(&self, settings: &Settings) -> SandboxOptions {
        SandboxOptions {
            chosen: self.sandbox_choice(settings).unwrap_or_default(),
            is_fixed: self.config.sandbox.is_some(),
            engine: Containers::installed().next().map(|engine| engine.name.to_owned()),
            usual_image: USUAL_IMAGE.to_owned(),
            can_reduce: Sandbox::can_reduce(),
        }
    }

    fn sandbox_choice(&self, settings: &Settings) -> Result<SandboxChoice, Problem> {
        self.config.sandbox.clone().unwrap_or_else(|| Ok(settings.sandbox.clone()))
    }
}
