//! Web addresses in one spelling, and how to find them in a text.

use std::fmt;

use kalfa_sandbox::Destination;
use linkify::{LinkFinder, LinkKind};
use url::{Host, Url};

const LONGEST: usize = 8000;

/// Two are equal if they make the same request, so it has no fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(crate) url: Url,
    pub destination: Destination,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        Self::of(Url::parse(text).ok()?)
    }

    pub(crate) fn of(mut url: Url) -> Option<Self> {
        url.set_fragment(None);
        (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= LONGEST).then_some(())?;
        Some(Self { destination: Destination::of(&url)?, url })
    }

    /// By its spelling alone. A name may still lead to a private address.
    pub fn is_private(&self) -> bool {
        self.destination.is_private() || self.is_loopback()
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
            _ => self.destination.address().is_some_and(|address| address.is_loopback() || address.is_unspecified()),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(f)
    }
}

/// Those that are written out, without the punctuation around them.
pub fn addresses_in(text: &str) -> Vec<Address> {
    LinkFinder::new().kinds(&[LinkKind::Url]).links(text).filter_map(|link| Address::parse(link.as_str())).collect()
}

/// All that a person may have meant. They leave the scheme out, and Turkish joins its endings with an apostrophe.
pub fn addresses_typed_in(text: &str) -> Vec<Address> {
    let apart = text.replace(['\'', '’', '‘', '“', '”', '«', '»', '…'], " ");
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false).kinds(&[LinkKind::Url]);
    let found = finder.links(text).chain(finder.links(&apart)).map(|link| link.as_str());
    // The finder wants a dot in a name that has no scheme.
    let local = apart.split_whitespace().filter(|word| word.starts_with("localhost:"));
    let spellings = found.chain(local.map(|word| word.trim_end_matches(['.', ',', '?', '!', ')']))).flat_map(|link| {
        match link.contains("://") {
            true => vec![link.to_owned()],
            false => vec![format!("https://{link}"), format!("http://{link}")],
        }
    });
    spellings.filter_map(|link| Address::parse(&link)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_address_is_found_without_what_surrounds_it() {
        let cases = [
            ("See (https://a.example/x?y=1).", "https://a.example/x?y=1"),
            ("https://a.example/kur'daki oran", "https://a.example/kur"),
            ("“https://A.example/çay#top”,", "https://a.example/çay"),
            ("look at www.a.example/tea, please", "https://www.a.example/tea"),
            ("Is localhost:3000 up?", "http://localhost:3000/"),
            ("https://a.example/Tea_(drink)", "https://a.example/Tea_(drink)"),
        ];
        for (text, meant) in cases {
            assert!(addresses_typed_in(text).contains(&Address::parse(meant).unwrap()), "{text}");
        }
    }

    #[test]
    fn a_private_address_is_known_in_any_spelling() {
        for address in
            ["http://0x7f.1/", "http://LOCALHOST./", "http://a.localhost/", "http://[::ffff:10.0.0.1]/", "http://0/"]
        {
            assert!(Address::parse(address).unwrap().is_private(), "{address}");
        }
        assert!(!Address::parse("http://localhost.example/").unwrap().is_private());
        assert_eq!(Address::parse("file:///etc/passwd"), None);
    }

    #[test]
    fn fuzzed_addresses_mean_the_same_once_stored() {
        kalfa_fuzz::fuzz(&["See https://a.example:8080/b/../ç?d=(e)#f, and a.example"], |input| {
            for address in addresses_typed_in(&String::from_utf8_lossy(input)) {
                assert!(
                    Address::parse(&address.to_string()).is_none_or(|again| again.destination == address.destination)
                );
            }
        });
    }
}
