//! Replaces text while leaving every other character, and the file's line ends, as they were.

use crate::{Edit, FileError};

const MOST_LINES_NAMED: usize = 8;
/// Bounds the search for a near miss in a huge file.
const COMPARED_CHARS: usize = 200;

/// Returns the new text and the number of replacements. In matching, every kind of line end is the same.
pub(crate) fn replace(original: &str, edit: &Edit<'_>) -> Result<(String, usize), FileError> {
    let (text, old, new) = (unified(original), unified(edit.old_text), unified(edit.new_text));
    let starts: Vec<usize> = text.match_indices(&old).map(|(start, _)| start).collect();
    let Some(&first) = starts.first() else { return Err(FileError::NoMatch { closest: closest(&text, &old) }) };
    let overlaps = || text[text.ceil_char_boundary(first + 1)..].contains(&old);
    if !edit.replace_all && (starts.len() > 1 || overlaps()) {
        let lines = starts.iter().take(MOST_LINES_NAMED).map(|start| text[..*start].matches('\n').count() as u64 + 1);
        return Err(FileError::ManyMatches { count: starts.len().max(2), lines: lines.collect() });
    }

    // Where each CRLF is in `text`, which is one byte shorter for each.
    let shortened: Vec<usize> = original.match_indices("\r\n").enumerate().map(|(count, (at, _))| at - count).collect();
    let in_original = |at: usize| at + shortened.partition_point(|line_end| *line_end < at);
    let usual = usual_line_end(original).unwrap_or("\n");
    let (mut result, mut copied) = (String::with_capacity(original.len()), 0);
    for start in &starts {
        let (start, end) = (in_original(*start), in_original(start + old.len()));
        result.push_str(&original[copied..start]);
        result.push_str(&new.replace('\n', usual_line_end(&original[start..end]).unwrap_or(usual)));
        copied = end;
    }
    result.push_str(&original[copied..]);
    Ok((result, starts.len()))
}

pub(crate) fn with_line_ends_of(original: &str, text: &str) -> String {
    usual_line_end(original).map_or_else(|| text.to_owned(), |line_end| unified(text).replace('\n', line_end))
}

fn unified(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn usual_line_end(text: &str) -> Option<&'static str> {
    let [both, cr, lf] = ["\r\n", "\r", "\n"].map(|line_end| text.matches(line_end).count());
    let counts = [("\r", cr - both), ("\r\n", both), ("\n", lf - both)];
    counts.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count).map(|(line_end, _)| line_end)
}

/// The lines that `wanted` most likely meant, found by its longest line.
fn closest(text: &str, wanted: &str) -> Vec<(u64, String)> {
    let gist = |line: &str| line.trim().chars().take(COMPARED_CHARS).collect::<String>();
    let Some((offset, anchor)) = wanted.lines().map(gist).enumerate().max_by_key(|(_, line)| line.len()) else {
        return Vec::new();
    };
    let scores = text.lines().take(50_000).map(|line| strsim::sorensen_dice(&gist(line), &anchor)).enumerate();
    let best = scores.filter(|(_, score)| *score >= 0.5).min_by(|a, b| b.1.total_cmp(&a.1));
    let Some((index, _)) = best else { return Vec::new() };
    let lines = (1..).zip(text.lines()).skip(index.saturating_sub(offset)).take(wanted.lines().count().min(20));
    lines.map(|(number, line)| (number, line[..line.floor_char_boundary(1000)].to_owned())).collect()
}
