//! Waits for the person to close a file that a call is about to change.

use std::time::Duration;

use kalfa_folder::{InUse, Place};
use kalfa_protocol::{Outcome, Question};
use serde_json::json;

use super::plan::Writes;
use super::{Denial, Gate};
use crate::in_place;
use crate::task::Journal;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A virus scanner or an indexer lets go within so many looks.
const QUIET_LOOKS: usize = 4;

impl Gate<'_> {
    pub(super) async fn wait_until_closed(
        &mut self,
        journal: &mut Journal,
        call: &str,
        writes: &Writes,
    ) -> Result<(), Denial> {
        let places: Vec<&Place> = match writes {
            Writes::Paths(places) => places.iter().collect(),
            Writes::Batch { plain_moves, others } => plain_moves.iter().map(|(from, _)| from).chain(others).collect(),
            _ => return Ok(()),
        };
        let open: Vec<_> =
            in_place(|| places.into_iter().filter(|place| self.task.folder.in_use(place).is_some()).collect());
        for place in open {
            let warning = self.wait_for_file(journal, call, place).await?;
            self.warnings.extend(warning);
        }
        Ok(())
    }

    /// Gives a warning for the model if the file may still be open.
    async fn wait_for_file(
        &mut self,
        journal: &mut Journal,
        call: &str,
        file: &Place,
    ) -> Result<Option<String>, Denial> {
        let (folder, is_attended) = (&self.task.folder, self.task.control.attended);
        for _ in (0..QUIET_LOOKS).take_while(|_| folder.in_use(file) == Some(InUse::Locked)) {
            tokio::time::sleep(LOOK_EVERY).await;
        }
        while let Some(how) = folder.in_use(file) {
            let (path, program) = (file.to_string(), how.program(file));
            if how != InUse::Locked && self.said_closed.contains(&path) {
                break;
            }
            let fact = format!("{} is open in {}", json!(path), program.unwrap_or("another program"));
            let refusal =
                |next: &str| Denial::Refused(Outcome::Failed, format!("{fact}, so it can't be changed. {next}"));
            if !is_attended && how == InUse::Locked {
                return Err(refusal("Tell the person to close it, and go on once they have."));
            } else if !is_attended {
                return Ok(Some(format!(
                    "[{fact}, it seems. Tell the person that saving it there would undo this change.]"
                )));
            }
            let closing = async {
                while folder.in_use(file).is_some() {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
            };
            let question = Question::FileOpen { path, program: program.map(str::to_owned) };
            if !self.put(journal, call, question, closing).await? {
                return Err(refusal("The person leaves it open. Don't try again. Say what is left undone."));
            }
            if how != InUse::Locked && folder.in_use(file) == Some(how) {
                self.said_closed.insert(file.to_string());
            }
        }
        Ok(None)
    }
}
