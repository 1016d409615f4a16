//! RTF: groups in braces, whose control words set how the text in them is meant.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::contents::{OBJECTS, PICTURES, paragraph};
use super::marks::{Marked, Marks};
use super::{Contents, Read, damaged};

/// Groups that hold no text of the document.
const SKIPPED: &str =
    "colortbl stylesheet info listtable listoverridetable revtbl filetbl fldinst nonshppict shprslt sp result xe tc";
/// Groups that are marked as safe to skip, but hold some.
const KEPT: &str = "shppict shpinst annotation";
const LABELLED: &str = "header headerl headerr headerf footer footerl footerr footerf footnote annotation shptxt";
const DEEPEST: usize = 1000;

#[derive(Clone, Copy)]
struct Group {
    marks: Marks,
    is_skipped: bool,
    is_font_list: bool,
    font: i32,
    /// How many letters follow each `\u` for readers that don't know it.
    stand_ins: usize,
    ends_label: bool,
}

struct Reader<'a> {
    contents: &'a mut Contents,
    group: Group,
    usual_encoding: &'static Encoding,
    fonts: HashMap<i32, &'static Encoding>,
    /// Not yet decoded, since a letter can take several of either.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    line: Marked,
}

pub(super) fn read(mut rest: &[u8], contents: &mut Contents) -> Read {
    contents.kind = "RTF document";
    let group = Group {
        marks: Marks::default(),
        is_skipped: false,
        is_font_list: false,
        font: 0,
        stand_ins: 1,
        ends_label: false,
    };
    let (fonts, bytes, units, line) = Default::default();
    let mut reader = Reader { contents, group, usual_encoding: WINDOWS_1252, fonts, bytes, units, to_skip: 0, line };
    let (mut outer, mut is_optional) = (Vec::new(), false);
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match (byte, rest.first()) {
            (b'{', _) if outer.len() > DEEPEST => return Err(damaged("it is nested too deeply").into()),
            (b'{', _) => {
                reader.decode();
                outer.push(reader.group);
                reader.group.ends_label = false;
            }
            (b'}', _) => {
                reader.add(if reader.group.ends_label { "]" } else { "" });
                (reader.group, reader.to_skip) = (outer.pop().unwrap_or(group), 0);
            }
            (b'\r' | b'\n' | 0, _) | (b'\\', None) => {}
            (b'\\', Some(letter)) if letter.is_ascii_alphabetic() => {
                let (word, number) = control_word(&mut rest);
                reader.decode_unless(word == "u");
                reader.group.is_skipped |=
                    std::mem::take(&mut is_optional) && !is_in(KEPT, word) || is_in(SKIPPED, word);
                rest = rest.get(number.filter(|_| word == "bin").unwrap_or(0).max(0) as usize..).unwrap_or_default();
                reader.obey(word, number)?;
            }
            (b'\\', Some(sign)) => {
                rest = &rest[1..];
                match sign {
                    b'\'' => {
                        let (digits, after) = rest.split_at(rest.len().min(2));
                        str::from_utf8(digits)
                            .ok()
                            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
                            .into_iter()
                            .for_each(|byte| reader.add_byte(byte));
                        rest = after;
                    }
                    b'*' => is_optional = true,
                    b'~' => reader.add("\u{a0}"),
                    b'_' => reader.add("-"),
                    b'\r' | b'\n' => reader.end_line()?,
                    b'\\' | b'{' | b'}' => reader.add_byte(*sign),
                    _ => {}
                }
            }
            _ => reader.add_byte(*byte),
        }
    }
    if !outer.is_empty() {
        reader.contents.remark("It ends too early, so text may be missing.");
    }
    reader.group = group;
    reader.end_line()
}

fn is_in(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == word)
}

fn control_word<'a>(rest: &mut &'a [u8]) -> (&'a str, Option<i32>) {
    let mut take = |is_inside: fn(usize, u8) -> bool| {
        let (taken, after) =
            rest.split_at(rest.iter().enumerate().take_while(|(at, byte)| is_inside(*at, **byte)).count());
        *rest = after;
        str::from_utf8(taken).unwrap_or_default()
    };
    let word = take(|_, byte| byte.is_ascii_alphabetic());
    let number = take(|at, byte| byte.is_ascii_digit() || at == 0 && byte == b'-').parse().ok();
    take(|at, byte| at == 0 && byte == b' ');
    (word, number)
}

/// Windows' number for a font's character set.
fn encoding_of(character_set: i32) -> Option<&'static Encoding> {
    let pages = [
        (128, 932),
        (129, 949),
        (134, 936),
        (136, 950),
        (161, 1253),
        (162, 1254),
        (163, 1258),
        (177, 1255),
        (178, 1256),
        (186, 1257),
        (204, 1251),
        (222, 874),
        (238, 1250),
        (0, 1252),
        (77, 10_000),
    ];
    codepage::to_encoding(pages.into_iter().find(|(own, _)| *own == character_set)?.1)
}

impl Reader<'_> {
    fn obey(&mut self, word: &str, number: Option<i32>) -> Read {
        let (is_on, value, marks) = (number != Some(0), number.unwrap_or(0), &mut self.group.marks);
        match word {
            "fonttbl" => (self.group.is_font_list, self.group.is_skipped) = (true, true),
            "f" | "deff" => self.group.font = value,
            "fcharset" if self.group.is_font_list => {
                self.fonts.extend(encoding_of(value).map(|encoding| (self.group.font, encoding)))
            }
            "ansicpg" => self.usual_encoding = codepage::to_encoding(value as u16).unwrap_or(WINDOWS_1252),
            "uc" => self.group.stand_ins = value.clamp(0, 4) as usize,
            _ if self.group.is_skipped => {}
            "u" => {
                self.decode_unless(self.bytes.is_empty());
                self.units.push(value as u16);
                self.to_skip = self.group.stand_ins;
            }
            "pict" | "object" => {
                self.contents.count(if word == "pict" { PICTURES } else { OBJECTS }, 1);
                self.group.is_skipped = true;
            }
            "strike" | "striked" => marks.is_struck = is_on,
            "v" => marks.is_hidden = is_on,
            "deleted" => marks.is_deleted = is_on,
            "revised" => marks.is_inserted = is_on,
            "super" | "sub" | "nosupersub" => (marks.is_raised, marks.is_lowered) = (word == "super", word == "sub"),
            "plain" => *marks = Marks::default(),
            "par" | "line" | "row" | "nestrow" | "sect" | "page" => self.end_line()?,
            "cell" | "nestcell" => self.add(" | "),
            "tab" => self.add("\t"),
            "emdash" => self.add("—"),
            "endash" => self.add("–"),
            "bullet" => self.add("•"),
            "lquote" => self.add("‘"),
            "rquote" => self.add("’"),
            "ldblquote" => self.add("“"),
            "rdblquote" => self.add("”"),
            _ if is_in(LABELLED, word) => {
                self.add(&format!("[{}: ", word.replace("shptxt", "text box").replace("annotation", "comment")));
                self.group.ends_label = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn add_byte(&mut self, byte: u8) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if !self.group.is_skipped {
            self.decode_unless(self.units.is_empty());
            self.bytes.push(byte);
        }
    }

    fn add(&mut self, text: &str) {
        self.decode();
        self.line.add(self.group.marks, if self.group.is_skipped { "" } else { text });
    }

    fn decode_unless(&mut self, may_go_on: bool) {
        if !may_go_on {
            self.decode();
        }
    }

    fn decode(&mut self) {
        let encoding = self.fonts.get(&self.group.font).unwrap_or(&self.usual_encoding);
        self.line.add(self.group.marks, &encoding.decode_without_bom_handling(&std::mem::take(&mut self.bytes)).0);
        self.line.add(self.group.marks, &String::from_utf16_lossy(&std::mem::take(&mut self.units)));
    }

    fn end_line(&mut self) -> Read {
        self.decode();
        let text = std::mem::take(&mut self.line).finish(self.contents);
        self.contents.add(paragraph(&text))
    }
}
