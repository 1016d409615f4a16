//! Fields, whose text Word makes anew from their instruction.

use crate::patch::{Patch, start_tag};
use crate::xml::{Node, attribute, name};

pub(super) enum Field<'a, 'b> {
    /// One element around its result.
    Simple(Node<'a, 'b>),
    /// Its marks and the pieces of its instruction, which stand in runs beside its result.
    Marked(Vec<Node<'a, 'b>>),
}

impl<'a, 'b> Field<'a, 'b> {
    /// The one whose result the piece is in, if that has no other field inside and stays in its paragraph.
    pub fn around(piece: Node<'a, 'b>) -> Option<Self> {
        if let Some(simple) = piece.ancestors().find(|outer| name(*outer) == "fldSimple") {
            return Some(Self::Simple(simple));
        }
        let paragraph = piece.ancestors().find(|outer| name(*outer) == "p")?;
        let marks: Vec<_> =
            paragraph.descendants().filter(|own| matches!(name(*own), "fldChar" | "instrText")).collect();
        let is = |mark: &Node<'_, '_>, kind| attribute(*mark, "fldCharType") == Some(kind);
        let next = marks.iter().position(|mark| mark.range().start > piece.range().start)?;
        let start = marks[..next].iter().rposition(|mark| is(mark, "begin"))?;
        (is(&marks[next - 1], "separate") && is(&marks[next], "end"))
            .then(|| Self::Marked(marks[start..=next].to_vec()))
    }

    /// A merge field or today's date: whoever replaces its text means the new one to stay.
    pub fn is_filled_in(&self) -> bool {
        let instruction = match self {
            Self::Simple(field) => attribute(*field, "instr").unwrap_or_default().to_owned(),
            Self::Marked(marks) => marks.iter().filter_map(|mark| mark.text()).collect(),
        };
        matches!(instruction.split_whitespace().next(), Some("MERGEFIELD" | "DATE" | "TIME"))
    }

    /// Leaves its result as plain text.
    pub fn dissolve(&self, patch: &mut Patch) {
        match self {
            Self::Simple(field) => {
                let (whole, end) = (field.range(), field.last_child().map_or(0, |last| last.range().end));
                patch.splice(whole.start..whole.start + start_tag(*field).len(), "");
                patch.splice(end..whole.end, "");
            }
            Self::Marked(marks) => marks.iter().for_each(|mark| patch.remove(*mark)),
        }
    }
}
