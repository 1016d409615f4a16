use kalfa_protocol::{Attachment, Failure, Problem};

use crate::attachments::AttachmentStore;

const LONGEST_TASK: u32 = 200_000;

/// A message from the person.
#[derive(Clone)]
pub struct Words {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl Words {
    pub(crate) fn check(&self) -> Result<(), Problem> {
        if self.text.trim().is_empty() {
            Err(Problem::EmptyTask)
        } else if self.text.chars().nth(LONGEST_TASK as usize).is_some() {
            Err(Problem::TaskTooLong { limit: LONGEST_TASK })
        } else {
            Ok(())
        }
    }

    pub(crate) fn taken_by(self, conversation: &AttachmentStore) -> Result<Self, Failure> {
        Ok(Self { attachments: conversation.adopt(self.attachments)?, ..self })
    }
}
