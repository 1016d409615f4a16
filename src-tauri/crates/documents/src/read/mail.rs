//! Saved mail, as eml and as Outlook's msg.

use kalfa_protocol::Mail;
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::{Contents, Read, damaged};

pub(crate) const ATTACHMENT: &str = "[attachment]";
const HEADERS: [&str; 6] = ["From", "To", "Cc", "Bcc", "Date", "Subject"];
/// So wide that no paragraph is broken.
const HTML_WIDTH: usize = 4000;
const DEEPEST_FORWARD: usize = 5;

pub(super) fn starts_like_one(start: &[u8]) -> bool {
    let start = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start);
    let name = start.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').count();
    name > 1 && start.get(name) == Some(&b':') || start.starts_with(b"From ")
}

pub(super) fn read(file: &[u8], contents: &mut Contents) -> Read {
    contents.kind = "Mail";
    message(file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file), 0, contents)
}

fn message(bytes: &[u8], depth: usize, contents: &mut Contents) -> Read {
    let mail = mailparse::parse_mail(bytes).map_err(damaged)?;
    add_headers(HEADERS.map(|name| mail.headers.get_first_value(name).unwrap_or_default()), contents)?;
    part(&mail, depth, contents)
}

fn part(own: &ParsedMail<'_>, depth: usize, contents: &mut Contents) -> Read {
    let disposition = own.get_content_disposition();
    let name = disposition.params.get("filename").or(own.ctype.params.get("name"));
    let is_attached = name.is_some() || disposition.disposition == DispositionType::Attachment;
    match &*own.ctype.mimetype {
        "multipart/alternative" => {
            let has_words = |one: &&ParsedMail<'_>| {
                one.ctype.mimetype == "text/plain" && one.get_body().is_ok_and(|text| !text.trim().is_empty())
            };
            let chosen = own.subparts.iter().find(has_words).or(own.subparts.last());
            chosen.map_or(Ok(()), |chosen| part(chosen, depth, contents))?;
            // Files can hang on the version that wasn't chosen.
            let others = own.subparts.iter().filter(|one| chosen.is_none_or(|chosen| !std::ptr::eq(*one, chosen)));
            let mut files = others
                .flat_map(ParsedMail::parts)
                .filter(|one| one.subparts.is_empty() && !matches!(&*one.ctype.mimetype, "text/plain" | "text/html"));
            files.try_for_each(|file| part(file, depth, contents))
        }
        _ if !own.subparts.is_empty() => own.subparts.iter().try_for_each(|inner| part(inner, depth, contents)),
        "message/rfc822" if depth < DEEPEST_FORWARD => {
            contents.add_lines("[An attached mail follows]")?;
            message(&own.get_body_raw().map_err(damaged)?, depth + 1, contents)
        }
        "text/plain" if !is_attached => contents.add_lines(&own.get_body().map_err(damaged)?),
        "text/html" if !is_attached => add_html(&own.get_body().map_err(damaged)?, contents),
        kind => add_attachment(
            name.map_or(kind, String::as_str),
            own.get_body_raw().map_or(0, |bytes| bytes.len()),
            contents,
        ),
    }
}

pub(super) fn read_outlook(file: &[u8], contents: &mut Contents) -> Read {
    contents.kind = "Mail";
    let mail = msg_parser::Outlook::from_slice(file).map_err(damaged)?;
    let people = |people: &[msg_parser::Person]| {
        people.iter().map(|one| format!("{} <{}>", one.name, one.email)).collect::<Vec<_>>().join(", ")
    };
    let (from, date) = (people(std::slice::from_ref(&mail.sender)), mail.client_submit_time.clone());
    add_headers([from, people(&mail.to), people(&mail.cc), people(&mail.bcc), date, mail.subject.clone()], contents)?;
    if !mail.body.trim().is_empty() {
        contents.add_lines(&mail.body)?;
    } else if let Some(html) =
        Some(mail.html.clone()).filter(|html| html.contains('<')).or_else(|| mail.html_from_rtf())
    {
        add_html(&html, contents)?;
    } else if let Some(rich) = mail.rtf_decompressed() {
        super::rich_text::read(&rich, contents)?;
        contents.kind = "Mail";
    }
    mail.attachments.iter().try_for_each(|file| {
        let name =
            [&file.long_file_name, &file.display_name, &file.file_name].into_iter().find(|name| !name.is_empty());
        add_attachment(name.map_or("without a name", String::as_str), file.payload_bytes.len(), contents)
    })
}

fn add_headers(values: [String; 6], contents: &mut Contents) -> Read {
    let present = HEADERS.into_iter().zip(values).filter(|(_, value)| !value.is_empty());
    let headers: Vec<_> = present.map(|(name, value)| (name.to_owned(), value.replace(['\n', '\r'], " "))).collect();
    contents.mail.get_or_insert_with(|| Mail { headers: headers.clone(), ..Mail::default() });
    headers.iter().try_for_each(|(name, value)| contents.add_lines(&format!("{name}: {value}")))
}

fn add_html(html: &str, contents: &mut Contents) -> Read {
    let text = html2text::config::plain_no_decorate()
        .no_table_borders()
        .allow_width_overflow()
        .string_from_read(html.as_bytes(), HTML_WIDTH);
    // Cells are padded to their column's width.
    let line =
        |line: &str| line.split("  ").map(str::trim).filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\t");
    text.map_err(damaged)?.lines().try_for_each(|own| contents.add_lines(&line(own)))
}

fn add_attachment(name: &str, size: usize, contents: &mut Contents) -> Read {
    contents.count("attachment, not read|attachments, not read", 1);
    contents.mail.iter_mut().for_each(|mail| mail.attachments.push((name.to_owned(), size as u64)));
    contents.add_lines(&format!("{ATTACHMENT} {name} ({size} bytes)"))
}
