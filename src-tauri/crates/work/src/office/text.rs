//! What a script can ask of a Word document or a deck.

use kalfa_office::{Author, Deck, Result, Side, Word};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct WordCall {
    /// Whose tracked change or comment it is.
    author: Option<String>,
    #[serde(flatten)]
    act: WordAct,
}

#[derive(Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
enum WordAct {
    Paragraphs,
    Tables,
    Replace { old: String, new: String },
    InsertParagraphs { anchor: String, is_before: bool, like: Option<String>, text: String },
    RemoveParagraph { phrase: String },
    InsertRows { table: usize, at: Option<usize>, rows: Vec<Vec<String>> },
    DeleteRows { table: usize, at: usize, count: usize },
    SetCell { table: usize, row: usize, column: usize, text: String },
    Comment { phrase: String, text: String },
}

#[derive(Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum DeckCall {
    Texts,
    Replace { old: String, new: String, slide: Option<usize> },
    Duplicate { slide: usize },
    Move { slide: usize, to: usize },
    Remove { slide: usize },
}

pub(super) fn answer_word(word: &mut Word, WordCall { author, act }: WordCall) -> Result<Value> {
    let signed = |name| Author { name, time: format!("{:.0}", jiff::Timestamp::now()) };
    let author = author.map(signed);
    let by = author.as_ref();
    Ok(match act {
        WordAct::Paragraphs => json!(word.paragraphs()?),
        WordAct::Tables => json!(word.tables()?),
        WordAct::Replace { old, new } => json!(word.replace(&old, &new, by)?),
        WordAct::InsertParagraphs { anchor, is_before, like, text } => {
            json!(word.insert_paragraphs(
                (if is_before { Side::Before } else { Side::After }, &anchor),
                like.as_deref(),
                &text,
                by
            )?)
        }
        WordAct::RemoveParagraph { phrase } => json!(word.remove_paragraph(&phrase, by)?),
        WordAct::InsertRows { table, at, rows } => json!(word.insert_rows(table, at, &rows, by)?),
        WordAct::DeleteRows { table, at, count } => json!(word.delete_rows(table, at, count, by)?),
        WordAct::SetCell { table, row, column, text } => json!(word.set_cell(table, (row, column), &text, by)?),
        WordAct::Comment { phrase, text } => {
            json!(word.comment(&phrase, &text, &author.unwrap_or_else(|| signed("Kalfa".into())))?)
        }
    })
}

pub(super) fn answer_deck(deck: &mut Deck, call: DeckCall) -> Result<Value> {
    Ok(match call {
        DeckCall::Texts => json!(deck.texts()?),
        DeckCall::Replace { old, new, slide } => json!(deck.replace(&old, &new, slide)?),
        DeckCall::Duplicate { slide } => json!(deck.duplicate(slide)?),
        DeckCall::Move { slide, to } => json!(deck.move_slide(slide, to)?),
        DeckCall::Remove { slide } => json!(deck.remove(slide)?),
    })
}
