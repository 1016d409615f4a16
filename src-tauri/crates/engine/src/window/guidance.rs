//! What the person gives the model besides a task's words: files, standing instructions and tools of their own.

use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kalfa_folder::Folder;
use kalfa_protocol::{Attachment, Failure, Problem, Scope, Skill, Update};

use super::Window;
use crate::{attachments, blocking, instructions, skills};

const MOST_FOUND: usize = 8;

impl Window {
    pub(super) async fn attach(&self, files: Vec<PathBuf>) -> Result<(), Failure> {
        let attachments = self.engine.attach(self.folder_path()?, files).await?;
        self.engine.feed.send(Update::Attached { attachments });
        Ok(())
    }

    pub(super) async fn attach_pasted(&self, name: String, data: String) -> Result<Attachment, Failure> {
        let home = self.engine.home.clone();
        blocking(move || {
            let bytes = BASE64_STANDARD.decode(data).map_err(|_| Problem::NotAttachable { path: name.clone() })?;
            attachments::stage(&home, &name, bytes.len() as u64, &bytes[..])
        })
        .await
    }

    pub(super) async fn find_files(&self, words: String) -> Result<Vec<Attachment>, Failure> {
        self.in_folder(move |folder| {
            Ok(folder
                .find(&words, MOST_FOUND)
                .iter()
                .filter_map(|place| attachments::of_folder(folder, place))
                .collect())
        })
        .await
    }

    pub(super) async fn find_mentioned(&self, text: String) -> Result<Vec<Attachment>, Failure> {
        self.in_folder(move |folder| {
            Ok(folder.mentioned(&text).iter().filter_map(|place| attachments::of_folder(folder, place)).collect())
        })
        .await
    }

    pub(super) async fn read_instructions(&self, scope: Scope) -> Result<String, Failure> {
        match scope {
            Scope::AllFolders => Ok(self.engine.log.settings()?.instructions),
            Scope::ThisFolder => self.in_folder(instructions::read).await,
        }
    }

    pub(super) async fn save_instructions(&self, scope: Scope, text: String, seen: String) -> Result<(), Failure> {
        instructions::check(&text)?;
        match scope {
            Scope::AllFolders => self.engine.log.change_settings(|settings| settings.instructions = text),
            Scope::ThisFolder => self.in_folder(move |folder| instructions::save(folder, &text, &seen)).await,
        }
    }

    pub(super) async fn list_skills(&self) -> Vec<Skill> {
        let (home, root) = (self.engine.home.clone(), self.folder_path().ok());
        blocking(move || skills::all(&home, root.and_then(|root| Folder::open(&root).ok()).as_ref())).await
    }

    /// Its state tells how that went.
    pub(super) fn check_tool_server(self: &Arc<Self>, name: String) {
        self.engine.tool_servers.close(&name, None);
        let engine = self.engine.clone();
        tokio::spawn(async move { engine.connect_tool_server(&name).await.is_ok() });
    }

    pub(super) fn set_tool_always(&self, server: &str, tool: String, always: bool) -> Result<(), Failure> {
        self.engine.change_tool_server(server, |server| {
            server.always.retain(|other| *other != tool);
            server.always.extend(always.then_some(tool));
        })
    }

    pub(super) async fn in_folder<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Folder) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let root = self.folder_path()?;
        blocking(move || work(&Folder::open(&root)?)).await
    }
}
