use super::markup::{content, look_at, run};
use super::replace::put_runs;
use super::{Author, Word, shown};
use crate::package::DECLARATION;
use crate::phrase::{Paragraph, Stretch, no_match};
use crate::{Result, refuse};

const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml";

impl Word {
    /// On the first place where the phrase stands in the body.
    pub fn comment(&mut self, phrase: &str, words: &str, author: &Author) -> Result<()> {
        let main = self.main.clone();
        let found = self.edit(&main, Some(author), |root, patch, markup| {
            let mut paragraphs = shown(root, "p").map(Paragraph::of);
            let Some(pieces) = paragraphs.find_map(|own| Some(own.divided(own.matches(phrase).get(..1)?))) else {
                return Ok(None);
            };
            let signature = markup.signature();
            let id = signature.split(' ').next().unwrap_or_default();
            for (piece, stretches) in pieces {
                let runs: String = stretches.iter().map(|stretch| marked(&look_at(piece), stretch, id)).collect();
                put_runs(piece, &runs, patch);
            }
            Ok(Some((signature, root.tag_name().namespace().unwrap_or_default().to_owned())))
        })?;
        let Some((signature, space)) = found else { refuse!("{}", no_match(phrase, &self.paragraphs()?)) };
        let part = match self.package.related(&main, "comments")?.pop() {
            Some(part) => part,
            None => {
                let empty = format!(r#"{DECLARATION}<w:comments xmlns:w="{space}"/>"#);
                let part = self.package.add("word/comments.xml", CONTENT_TYPE, empty)?;
                self.package.relate(&main, "comments", &part).map(|_| part)?
            }
        };
        let lines: String =
            words.split('\n').map(|line| format!("<w:p>{}</w:p>", run("", &content(line, "t")))).collect();
        self.edit(&part, None, |root, patch, _| {
            patch.append(root, &format!("<w:comment {signature}>{lines}</w:comment>"));
            Ok(())
        })
    }
}

fn marked(look: &str, stretch: &Stretch<'_, '_>, id: &str) -> String {
    match stretch {
        Stretch::Kept(text) => run(look, &content(text, "t")),
        Stretch::Matched { text, is_first, is_last, .. } => {
            let start = is_first.then(|| format!("<w:commentRangeStart {id}/>"));
            let end = is_last.then(|| format!("<w:commentRangeEnd {id}/><w:r><w:commentReference {id}/></w:r>"));
            [start, Some(run(look, &content(text, "t"))), end].into_iter().flatten().collect()
        }
    }
}
