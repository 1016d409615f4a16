//! Hosts, rules about them, and which addresses are private.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

use url::{Host, Url};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    /// In one spelling: lower case, Punycode, and numbers in their plain form.
    pub(super) host: Host,
    pub(super) port: u16,
}

/// `example.com` for any of its ports, or `example.com:8080` for one. It doesn't cover subdomains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostRule {
    host: Host,
    port: Option<u16>,
}

impl Destination {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: plain_host(url)?, port: url.port_or_known_default()? })
    }

    pub fn at(address: IpAddr, port: u16) -> Self {
        let host = match address.to_canonical() {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        Self { host, port }
    }

    pub fn address(&self) -> Option<IpAddr> {
        match self.host {
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.into()),
            Host::Domain(_) => None,
        }
    }

    /// Whether it is written as the address of this computer, or of one on its own network.
    pub fn is_private(&self) -> bool {
        self.address().is_some_and(is_private)
    }

    /// What a yes to it allows.
    pub fn rule(&self) -> HostRule {
        let is_usual = [80, 443].contains(&self.port) && !self.is_private();
        HostRule { host: self.host.clone(), port: (!is_usual).then_some(self.port) }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl HostRule {
    pub fn covers(&self, destination: &Destination) -> bool {
        self.host == destination.host && self.port.is_none_or(|port| port == destination.port)
    }

    /// As a source in a content security policy. Private hosts are left out, as a page's requests aren't checked.
    pub fn web_source(&self) -> Option<String> {
        let is_local = matches!(&self.host, Host::Domain(name) if !name.contains('.') || name.ends_with(".localhost"));
        (matches!(self.host, Host::Domain(_)) && !is_local).then(|| format!("https://{self}"))
    }
}

impl FromStr for HostRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Two schemes, since each hides its own usual port.
        let [plain, secure] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{text}")).ok());
        let rule = plain.zip(secure).filter(|_| !text.contains(['/', '\\', '@', '?', '#']));
        let rule = rule
            .and_then(|(plain, secure)| Some(Self { host: plain_host(&plain)?, port: plain.port().or(secure.port()) }));
        rule.ok_or("give a host and perhaps a port, such as example.com or example.com:8080")
    }
}

impl fmt::Display for HostRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.host.fmt(f)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// A URL's host may hold signs such as `;` and `*`, which mean something in a policy. A real one has none.
fn plain_host(url: &Url) -> Option<Host> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    match url.host()? {
        Host::Domain(name) => {
            (name.len() < 256 && name.bytes().all(is_plain)).then(|| Host::parse(name.trim_end_matches('.')).ok())?
        }
        Host::Ipv4(address) => Some(Host::Ipv4(address)),
        Host::Ipv6(address) => Some(Destination::at(address.into(), 0).host),
    }
}

/// Anything that isn't a host on the public internet.
pub(super) fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_special =
                matches!(address.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            address.is_private() || address.is_loopback() || address.is_link_local() || is_special
        }
        IpAddr::V6(address) => {
            let inner = |high: u16, low: u16| is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
            match address.segments() {
                // NAT64 and 6to4 carry an IPv4 address.
                [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
                [first, ..] => !(0x2000..0x4000).contains(&first),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn to(url: &str) -> Destination {
        Destination::of(&url.parse().unwrap()).unwrap()
    }

    #[test]
    fn a_rule_covers_its_own_host_in_any_spelling_and_no_other() {
        let covers = |rule: &str, url| rule.parse::<HostRule>().unwrap().covers(&to(url));
        assert!(covers("Shop.Example", "http://shop.example.:81") && covers("127.0.0.1:80", "http://0x7f.1"));
        assert!(covers("127.0.0.1", "http://[::ffff:127.0.0.1]") && covers("çay.example", "http://xn--ay-3ia.example"));
        assert!(!covers("shop.example", "http://a.shop.example") && !covers("shop.example:443", "http://shop.example"));
        assert!(
            ["", "..", "*", "a;b", "http://a", "a@b", "a:99999"].iter().all(|rule| rule.parse::<HostRule>().is_err())
        );
    }

    #[test]
    fn fuzzed_rules_mean_the_same_once_stored() {
        kalfa_fuzz::fuzz(&["shop.example:8080", "127.0.0.1:80", "[::ffff:7f00:1]:443", "çay.example"], |input| {
            if let Ok(rule) = String::from_utf8_lossy(input).parse::<HostRule>() {
                assert_eq!(rule.to_string().parse(), Ok(rule));
            }
        });
    }

    #[test]
    fn only_the_public_internet_is_not_private() {
        let private = "127.0.0.9 10.1.1.1 172.20.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 :: ::1 fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1";
        assert!(private.split(' ').all(|address| is_private(address.parse().unwrap())));
        assert!(!["203.0.113.5", "2001:db8::1"].iter().any(|address| is_private(address.parse().unwrap())));
    }
}
