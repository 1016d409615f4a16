//! A web page's main content, as Markdown.

use std::collections::BTreeSet;

use dom_smoothie::Readability;
use htmd::HtmlToMarkdown;
use kalfa_protocol::Unreadable;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::read::damaged;

/// With fewer characters, the page is more likely a list or a table than an article, and all of it is given.
const SHORTEST_ARTICLE: usize = 500;
const NEVER_CONTENT: [&str; 8] = ["head", "script", "style", "template", "svg", "iframe", "select", "noscript"];

#[derive(Default, Serialize, Deserialize)]
pub struct WebPage {
    pub title: String,
    pub markdown: String,
    /// Whether menus, footers and the like were left out.
    pub is_extract: bool,
    /// Absolute, and spelled as in the Markdown.
    pub links: BTreeSet<String>,
}

pub(crate) fn read(html: &str, address: &str) -> Result<WebPage, Unreadable> {
    let mut page = Readability::new(html, None, None).map_err(damaged)?;
    let links = make_links_absolute(&page, &Url::parse(address).map_err(damaged)?);
    let (title, whole, tables) =
        (page.get_article_title().to_string(), page.doc.html(), page.doc.select("table th").exists());
    // A table of figures can be what the page is for, and still lose to the prose beside it.
    let article = page
        .parse()
        .ok()
        .filter(|found| found.length >= SHORTEST_ARTICLE && (!tables || found.content.contains("<th")));
    let converter = HtmlToMarkdown::builder().skip_tags(NEVER_CONTENT.into()).build();
    let markdown = converter.convert(&**article.as_ref().map_or(&whole, |found| &found.content)).map_err(damaged)?;
    // An address must be copied as it is, and no model needs these escaped.
    let markdown = markdown.replace(r"\(", "(").replace(r"\)", ")").replace(r"\&", "&");
    Ok(WebPage { title, markdown, is_extract: article.is_some(), links })
}

fn make_links_absolute(page: &Readability, address: &Url) -> BTreeSet<String> {
    let base = page.doc.select("base[href]").attr("href").and_then(|base| address.join(&base).ok());
    page.doc.select(r#"img:not([alt]), img[alt=""], img[src^="data:"]"#).remove();
    let mut links = BTreeSet::new();
    for (selector, attribute) in [("a[href]", "href"), ("img[src]", "src")] {
        for element in page.doc.select(selector).iter() {
            element.remove_attr("title");
            let target = element.attr(attribute).and_then(|target| base.as_ref().unwrap_or(address).join(&target).ok());
            match target.filter(|target| matches!(target.scheme(), "http" | "https" | "mailto")) {
                Some(target) => {
                    element.set_attr(attribute, target.as_str());
                    links.insert(target.into());
                }
                None => element.remove_attr(attribute),
            }
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_without_an_article_comes_whole_with_absolute_links() {
        let html = r#"<base href="/docs/"><script>var x</script><ul><li><a href="Tea_(drink)" title="t">Tea</a></ul>"#;
        let page = read(html, "https://shop.example/a/b").unwrap();
        let link = "https://shop.example/docs/Tea_(drink)";
        assert!(
            page.markdown.ends_with(&format!("[Tea]({link})")) && !page.markdown.contains("var"),
            "{}",
            page.markdown
        );
        assert!(page.links.contains(link) && !page.is_extract);
    }

    #[test]
    fn a_table_beside_the_article_is_not_lost() {
        let prose = "<p>The bank sets its rates each morning, and publishes them here, for all to see.</p>".repeat(20);
        let html = format!(
            "<article>{prose}</article><aside><table><tr><th>Euro</th></tr><tr><td>51.20</td></tr></table></aside>"
        );
        assert!(read(&html, "https://bank.example/").unwrap().markdown.contains("51.20"));
    }
}
