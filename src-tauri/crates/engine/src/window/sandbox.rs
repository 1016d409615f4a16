//! Choosing a sandbox, and making one work.

use kalfa_protocol::{Failure, Problem, SandboxChoice};
use kalfa_sandbox::Containers;

use super::Window;

impl Window {
    pub(super) async fn set_sandbox(&self, choice: SandboxChoice) -> Result<(), Failure> {
        if self.engine.is_running_any() {
            return Err(Problem::TasksRunning.into());
        }
        for commands in self.engine.all_commands() {
            commands.stop_all().await;
        }
        self.engine.log.change_settings(|settings| settings.sandbox = choice)?;
        self.engine.probed.forget();
        self.publish_state()?;
        self.check_sandbox().await
    }

    pub(super) async fn check_sandbox(&self) -> Result<(), Failure> {
        self.engine.sandbox().await?;
        self.publish_state()
    }

    pub(super) async fn download_image(&self) -> Result<(), Failure> {
        let settings = self.engine.log.settings()?;
        if let SandboxChoice::Container { image } = self.engine.sandbox_options(&settings).chosen {
            let download = async { Containers::running().await?.download(&image).await };
            download.await.map_err(|error| Problem::ImageNotDownloaded.because(error))?;
        }
        self.set_sandbox(self.engine.log.settings()?.sandbox).await
    }

    pub(super) async fn allow_sandbox(&self) -> Result<(), Failure> {
        #[cfg(target_os = "linux")]
        return kalfa_sandbox::allow_namespaces().await.map_err(|error| Problem::SandboxNotAllowed.because(error));
        #[cfg(not(target_os = "linux"))]
        Err(Problem::SandboxNotAllowed.into())
    }
}
