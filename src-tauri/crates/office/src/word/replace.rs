//! Replaces a phrase wherever it stands.

use std::collections::BTreeSet;

use super::fields::Field;
use super::markup::{Markup, content, look_at, run};
use super::{Author, Word};
use crate::patch::Patch;
use crate::phrase::{Paragraph, Stretch, no_match, replaced};
use crate::xml::{Node, all, attribute, children, escaped, is_within, name, source};
use crate::{Result, refuse};

impl Word {
    /// Gives the number of matches, of which there must be one.
    pub fn replace(&mut self, old: &str, new: &str, author: Option<&Author>) -> Result<usize> {
        let (mut count, mut cautions) = (0, BTreeSet::new());
        for part in self.text_parts()? {
            self.edit(&part, author, |root, patch, markup| {
                for node in all(root, "p") {
                    let found = replace_in(node, (old, new), patch, markup, &mut cautions);
                    count += if is_within(node, &["Fallback"]) { 0 } else { found };
                }
                Ok(())
            })?;
        }
        self.notes.extend(
            cautions
                .into_iter()
                .filter(|own| !self.notes.iter().any(|note| note == own))
                .map(String::from)
                .collect::<Vec<_>>(),
        );
        for (kind, place) in [("comments", "a comment"), ("chart", "a chart"), ("diagramData", "SmartArt")] {
            for part in self.package.related(&self.main, kind)? {
                if self.package.read(&part, |root| all(root, "p").any(|p| !Paragraph::of(p).matches(old).is_empty()))? {
                    self.notes.push(format!("{old:?} also stands in {place}, which was left as it is"));
                }
            }
        }
        if count == 0 {
            refuse!("{}", no_match(old, &self.paragraphs()?));
        }
        Ok(count)
    }
}

fn replace_in(
    node: Node<'_, '_>,
    (old, new): (&str, &str),
    patch: &mut Patch,
    markup: &mut Markup<'_>,
    cautions: &mut BTreeSet<&'static str>,
) -> usize {
    let paragraph = Paragraph::of(node);
    let (mut matches, mut new) = (paragraph.matches(old), new);
    if markup.is_tracked() {
        let (start, end) = shared_ends(old, new);
        matches
            .iter_mut()
            .for_each(|found| *found = found.start + start.chars().count()..found.end - end.chars().count());
        new = &new[start.len()..new.len() - end.len()];
    }
    for (piece, stretches) in paragraph.divided(&matches) {
        if markup.is_tracked() {
            let runs: String = stretches.iter().map(|stretch| tracked(piece, stretch, new, markup)).collect();
            put_runs(piece, &runs, patch);
        } else {
            patch.splice(piece.range(), content(&replaced(&stretches, new), "t"));
        }
        free_from_its_source(piece, patch);
        cautions.extend(
            is_within(piece, &["hyperlink"])
                .then_some("words of a link were replaced, and its address stays as it was"),
        );
        match Field::around(piece) {
            Some(field) if field.is_filled_in() && !markup.is_tracked() => field.dissolve(patch),
            Some(_) => drop(
                cautions
                    .insert("words of a field, such as a cross-reference, were replaced, and Word may put them back"),
            ),
            None => {}
        }
    }
    matches.len()
}

/// The words that both start and end with, so that a reviewer sees only what differs. One word of `old` is left over.
fn shared_ends<'a>(old: &'a str, new: &str) -> (&'a str, &'a str) {
    let [ours, theirs] = [old, new].map(|text| text.split_inclusive(' ').collect::<Vec<_>>());
    let most = ours.len().saturating_sub(1);
    let start = ours.iter().zip(&theirs).take(most).take_while(|(a, b)| a == b).count();
    let ends = ours.iter().rev().zip(theirs[start..].iter().rev()).take(most - start).take_while(|(a, b)| a == b);
    let (start, mut end) = (ours[..start].concat().len(), ends.map(|(word, _)| word.len()).sum::<usize>());
    let has_space_before_end =
        |text: &str| text[start..text.len() - end].len() > 1 && text[..text.len() - end].ends_with(' ');
    end += usize::from(end > 0 && has_space_before_end(old) && has_space_before_end(new));
    (&old[..start], &old[old.len() - end..])
}

fn tracked(piece: Node<'_, '_>, stretch: &Stretch<'_, '_>, new: &str, markup: &mut Markup<'_>) -> String {
    let (text, start) = match stretch {
        Stretch::Kept(text) => return run(&look_at(piece), &content(text, "t")),
        Stretch::Matched { text, is_last: false, .. } => return markup.deleted_run(&look_at(piece), text),
        Stretch::Matched { text, start, .. } => (text, *start),
    };
    let (deleted, inserted) = (markup.deleted_run(&look_at(piece), text), markup.new_run(&look_at(start), new));
    // An insertion can't stand inside another, so that one is ended and begun again.
    match piece.ancestors().nth(2).filter(|outer| matches!(name(*outer), "ins" | "moveTo")) {
        Some(outer) => {
            let kept = |key| attribute(outer, key).map(|value| format!(r#" w:{key}="{}""#, escaped(value)));
            let (tag, id, signed) = (name(outer), markup.next_id(), ["author", "date"].map(kept));
            format!(
                r#"{deleted}</w:{tag}>{inserted}<w:{tag} w:id="{id}"{}>"#,
                signed.into_iter().flatten().collect::<String>()
            )
        }
        None => deleted + &inserted,
    }
}

/// Puts whole runs in the place of one piece of a run.
pub(super) fn put_runs(piece: Node<'_, '_>, runs: &str, patch: &mut Patch) {
    let Some(own) = piece.parent() else { return };
    if own.children().filter(|child| child.is_element() && name(*child) != "rPr").count() == 1 {
        patch.splice(own.range(), runs);
    } else {
        let look = children(own, "rPr").next().map_or("", source);
        patch.splice(piece.range(), format!("</w:r>{runs}<w:r>{look}"));
    }
}

/// Word would fill a bound content control anew on opening, and take a placeholder's text for a prompt.
fn free_from_its_source(piece: Node<'_, '_>, patch: &mut Patch) {
    let settings = piece.ancestors().flat_map(|outer| children(outer, "sdtPr")).flat_map(|all| all.children());
    settings.filter(|node| matches!(name(*node), "dataBinding" | "showingPlcHdr")).for_each(|node| patch.remove(node));
}
