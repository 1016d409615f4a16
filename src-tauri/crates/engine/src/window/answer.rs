//! Hands each of the page's requests to the part that it is for.

use std::sync::Arc;

use kalfa_protocol::{Failure, Language, Request, Response};
use secrecy::ExposeSecret;

use super::{Window, documents};
use crate::{Occasion, Words, blocking, diagnostics, routines, skills, spend};

impl Window {
    pub(super) async fn answer(self: &Arc<Self>, request: Request) -> Result<Response, Failure> {
        let engine = &self.engine;
        match request {
            Request::OpenRecent { path } => self.open_recent(path).await?,
            Request::ForgetRecent { path } => {
                self.change_settings(|settings| settings.recent_folders.retain(|other| *other != path))?
            }
            Request::ListFolder { path } => return Ok(Response::ListFolder { listing: self.list_folder(path).await? }),
            Request::ViewFile { path } => return Ok(Response::ViewFile { view: self.view_file(path).await? }),
            Request::Browse { browsing, version, first, count } => {
                return self.browse(browsing, version, (first, count)).await;
            }
            Request::FileVersion { path } => {
                return Ok(Response::FileVersion { version: self.file_version(path).await? });
            }
            Request::Show { showing, part } => return Ok(Response::Show { shown: self.show(showing, part).await? }),
            Request::CloseStage => self.stage.close(),

            Request::OpenSample { language } => self.open_sample(language).await?,
            Request::SurveyFolder => return Ok(Response::SurveyFolder { extensions: self.survey_folder().await? }),
            Request::FindFiles { words } => return Ok(Response::FindFiles { files: self.find_files(words).await? }),
            Request::FindMentioned { text } => {
                return Ok(Response::FindMentioned { files: self.find_mentioned(text).await? });
            }
            Request::AttachPasted { name, data } => {
                return Ok(Response::AttachPasted { attachment: self.attach_pasted(name, data).await? });
            }
            Request::ReadInstructions { scope } => {
                return Ok(Response::ReadInstructions { text: self.read_instructions(scope).await? });
            }
            Request::SaveInstructions { scope, text, seen } => self.save_instructions(scope, text, seen).await?,

            Request::AddToolServers { definition, without_keyring, only_new } => {
                let names = engine.add_tool_servers(definition.expose_secret(), without_keyring, only_new).await?;
                names.into_iter().for_each(|name| self.check_tool_server(name));
            }
            Request::RemoveToolServer { name } => engine.remove_tool_server(&name).await?,
            Request::ChangeToolServer { name, target, secrets } => {
                engine.edit_tool_server(&name, target, secrets).await?;
                self.check_tool_server(name);
            }
            Request::RestoreToolServer { name } => engine.restore_tool_server(&name).await?,
            Request::BeginToolSignIn { name } => {
                return Ok(Response::BeginToolSignIn { url: self.begin_tool_sign_in(name).await? });
            }
            Request::FinishToolSignIn => self.finish_tool_sign_in().await?,
            Request::SignOutOfTool { name } => {
                engine.sign_out_of_tool(&name).await?;
                self.check_tool_server(name);
            }
            Request::CheckToolServer { name } => self.check_tool_server(name),
            Request::SetToolAlways { server, tool, always } => self.set_tool_always(&server, tool, always)?,

            Request::Watch { conversation, most } => {
                engine.feed.open(&engine.log, conversation.clone(), most)?;
                engine.publish_queue(&conversation)?;
            }
            Request::ReadEntries { conversation } => {
                return Ok(Response::ReadEntries { entries: engine.log.entries(&conversation, 0)? });
            }
            Request::SearchConversations { words } => {
                return Ok(Response::SearchConversations { found: self.search_conversations(words).await? });
            }
            Request::RenameConversation { conversation, title } => self.rename_conversation(&conversation, &title)?,
            Request::DeleteConversation { conversation } => self.delete_conversation(conversation).await?,
            Request::ReadDrafts => return Ok(Response::ReadDrafts { drafts: engine.log.drafts()? }),
            Request::SaveDraft { place, draft } => engine.log.save_draft(&place, &draft)?,

            Request::StartTask { conversation, text, attachments } => {
                return self.start_task(conversation, Words { text, attachments }).await;
            }
            Request::ContinueTask { conversation, add } => self.continue_task(conversation, add).await?,
            Request::Stop { conversation } => self.stop_task(&conversation).await?,
            Request::Answer { conversation, call, allowed } => self.answer_question(&conversation, &call, allowed)?,

            Request::AnswerHost { conversation, host, answer } => {
                engine.answer_host(&conversation, &host, answer)?;
                self.publish_state()?;
            }
            Request::RevokeHost { allowed } => {
                self.change_settings(|settings| settings.allowed_hosts.retain(|other| *other != allowed))?
            }
            Request::RevokeWeb { folder } => {
                self.change_settings(|settings| settings.web_folders.retain(|other| *other != folder))?
            }
            Request::SaveRoutine { id, plan, mode, cost, model } => {
                self.save_routine(id, plan, (mode, cost), model).await?
            }
            Request::RunRoutine { id } => self.run_routine(&id, Occasion::Asked).await.map(drop)?,
            Request::PauseRoutine { id, is_paused } => engine.pause_routine(&id, is_paused, engine.now())?,
            Request::RemoveRoutine { id } => self.remove_routine(&id)?,
            Request::RestoreRoutine { id } => self.restore_routine(&id)?,
            Request::OpenRoutineFolder { id } => self.open_folder(engine.log.routine(&id)?.folder.path.into()).await?,
            Request::NextTimes { cron } => {
                return Ok(Response::NextTimes { times: routines::next_times(&cron, engine.now())? });
            }
            Request::ListSkills => return Ok(Response::ListSkills { skills: self.list_skills().await }),
            Request::SaveSkill { skill } => skills::save(&engine.home, skill)?,
            Request::RemoveSkill { name } => skills::remove(&engine.home, &name)?,
            Request::RestoreSkill { name } => skills::restore(&engine.home, &name)?,
            Request::StopJob { conversation, job } => {
                engine
                    .commands_of(&conversation)
                    .and_then(|commands| commands.job(&job))
                    .iter()
                    .for_each(|job| job.stop());
            }
            Request::SetSandbox { choice } => self.set_sandbox(choice).await?,
            Request::DownloadImage => self.download_image().await?,
            Request::AllowSandbox => self.allow_sandbox().await?,
            Request::Preview { target } => return Ok(Response::Preview { url: self.preview(target).await? }),

            Request::ListChanges { conversation, task, most, among } => {
                return Ok(Response::ListChanges {
                    changes: engine.changes_among(&conversation, &task, most, among.as_ref())?,
                });
            }
            Request::Compare { task, change } => {
                let own = engine.clone();
                let compare =
                    move || own.undo.compare(&task, change, |before, after| documents::compare(&own, before, after));
                let comparison = blocking(compare).await.map_err(|error| engine.undo_failure(error))?;
                return Ok(Response::Compare { comparison });
            }
            Request::PreviewRestore { order } => {
                return Ok(Response::PreviewRestore { steps: engine.preview_restore(order).await? });
            }
            Request::Restore { order, resolutions, language } => {
                let outcome = engine.restore_in(language.unwrap_or(Language::En), order, resolutions).await?;
                self.recount();
                return Ok(Response::Restore { outcome });
            }
            Request::PrepareUndo { on: true } => self.prepare(),
            Request::PrepareUndo { on: false } => self.pause_preparing(),
            Request::UndoSpace => {
                let store = engine.undo.clone();
                return Ok(Response::UndoSpace {
                    space: blocking(move || store.space()).await.map_err(|error| engine.undo_failure(error))?,
                });
            }
            Request::FreeUndoSpace { tasks_too } => self.free_undo_space(tasks_too).await?,
            Request::SetUndoAside => self.set_undo_aside()?,
            Request::AnswerSameFolder { is_same } => self.answer_same_folder(is_same).await?,
            Request::ReadDiagnostics => {
                return Ok(Response::ReadDiagnostics { text: diagnostics::read(&engine.home)? });
            }

            Request::SetAllowance { conversation, mode, cost, tokens } => {
                self.set_allowance(&conversation, (mode, cost, tokens)).await?
            }
            Request::SetMode { mode } => self.change_settings(|settings| settings.mode = mode)?,
            Request::SetModel { model } => self.set_model(model)?,
            Request::SetEffort { effort } => self.change_settings(|settings| settings.effort = effort)?,
            Request::SetLimits { limits } => self.set_limits(limits.checked()?)?,
            Request::SetPrice { model, price } => self.set_price(model, price)?,
            Request::SpendReport { months_ago } => {
                return Ok(Response::SpendReport { report: spend::report(&engine.log, months_ago)? });
            }
            Request::FindLocal { ports } => return self.find_local(ports).await,
            Request::ListModels { provider } => {
                return Ok(Response::ListModels { models: self.list_models(provider).await? });
            }
            Request::Connect { provider, key, server, workspace, keep } => {
                self.connect(provider, key, (server, workspace), keep).await?
            }
            Request::BeginSignIn => return Ok(Response::BeginSignIn { url: self.begin_sign_in().await? }),
            Request::FinishSignIn { keep } => self.finish_sign_in(keep).await?,
            Request::CancelSignIn => self.replace_sign_in(None),
            Request::Disconnect { provider } => self.disconnect(provider).await?,
            Request::ReadKeyring => engine.keys.vault.start_reading(),
            Request::SetHistoryAside => {}
        }
        Ok(Response::Done)
    }
}
