//! Decides who may see the picture and work the controls.
//!
//! Any page in the operator's browser can send requests to loopback. It gives itself away by its
//! `Origin` or `Sec-Fetch-Site`, or, if it has pointed its own name at us (DNS rebinding), by its `Host`.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use sha2::{Digest, Sha256};

/// What a request may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    /// Nothing: it names a host that is not this computer.
    WrongHost,
    /// Load the page's files, which hold no data: it comes from another site, perhaps by a link.
    OtherSite,
    /// Follow the score.
    Visitor,
    /// Everything.
    Operator,
}

pub(super) struct AccessPolicy {
    /// The host as the user gave it.
    name: String,
    token: Option<String>,
}

impl AccessPolicy {
    /// Off loopback there is always a token, made up here if the user gave none.
    pub fn new(bound: IpAddr, name: &str, mut token: Option<String>) -> anyhow::Result<Self> {
        if token.is_none() && !bound.is_loopback() {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes)
                .map_err(|error| anyhow::anyhow!("cannot make a token ({error}); give one with --token"))?;
            token = Some(hex::encode(bytes));
        }
        Ok(Self { name: name.into(), token })
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    pub fn access(&self, headers: &HeaderMap) -> Access {
        let value = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let Some(host) = value(header::HOST.as_str()).filter(|host| self.is_ours(host)) else {
            return Access::WrongHost;
        };
        let same_origin = value(header::ORIGIN.as_str()).is_none_or(|origin| {
            origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host))
        });
        if !same_origin || !matches!(value("sec-fetch-site"), None | Some("same-origin" | "none")) {
            return Access::OtherSite;
        }
        let offered = value(header::AUTHORIZATION.as_str()).and_then(|value| value.strip_prefix("Bearer "));
        // Comparing hashes keeps the time taken from telling how much of a guess was right.
        let allowed =
            self.token().is_none_or(|token| offered.map(Sha256::digest) == Some(Sha256::digest(token)));
        if allowed { Access::Operator } else { Access::Visitor }
    }

    /// Whether no stranger's name server can stand behind `host`. Anyone on the local network can claim
    /// a `.local` or dotless name, so those count only where a token guards the rest.
    fn is_ours(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host().to_ascii_lowercase();
        let local = name.ends_with(".local") || !name.contains('.');
        !host.contains('@')
            && (name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
                || name == "localhost"
                || name == self.name
                || (local && self.token.is_some()))
    }
}

/// Takes the lines of `data` as a request's headers.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let names = ["host", "origin", "sec-fetch-site", "authorization"];
    let mut headers = HeaderMap::new();
    for (name, line) in names.into_iter().zip(data.split(|&byte| byte == b'\n')) {
        if let Ok(value) = axum::http::HeaderValue::from_bytes(line) {
            headers.insert(name, value);
        }
    }
    // No header can hold this token.
    let policy = AccessPolicy { name: "booth".into(), token: Some("\n".into()) };
    assert_ne!(policy.access(&headers), Access::Operator);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(policy: &AccessPolicy, headers: &[(&'static str, &str)]) -> Access {
        let pairs = headers.iter().map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        policy.access(&pairs.collect())
    }

    #[test]
    fn loopback_trusts_its_own_pages_alone() {
        let policy = AccessPolicy::new([127, 0, 0, 1].into(), "127.0.0.1", None).unwrap();
        for host in ["127.0.0.1:8080", "LOCALHOST:8080", "[::1]:8080"] {
            assert_eq!(
                access(&policy, &[("host", host), ("origin", &format!("http://{host}"))]),
                Access::Operator
            );
        }
        for host in
            ["evil.example", "127.0.0.1.evil.example", "evil.example@localhost", "evil.local", "evil", ""]
        {
            assert_eq!(access(&policy, &[("host", host)]), Access::WrongHost, "{host}");
        }
        for sign in [("origin", "null"), ("origin", "http://localhost:81"), ("sec-fetch-site", "same-site")] {
            assert_eq!(access(&policy, &[("host", "localhost:8080"), sign]), Access::OtherSite, "{sign:?}");
        }
    }

    #[test]
    fn elsewhere_a_token_is_made_and_needed() {
        let policy = AccessPolicy::new([0, 0, 0, 0].into(), "0.0.0.0", None).unwrap();
        let key = format!("Bearer {}", policy.token().unwrap());
        assert_eq!(key.len(), "Bearer ".len() + 32);
        let with = |host, key| access(&policy, &[("host", host), ("authorization", key)]);
        assert_eq!(access(&policy, &[("host", "localhost")]), Access::Visitor);
        assert_eq!(with("booth.local", &key[..key.len() - 1]), Access::Visitor);
        assert_eq!(with("booth.local", &key), Access::Operator);
        assert_eq!(with("evil.example", &key), Access::WrongHost);
    }

    #[test]
    fn no_headers_panic_or_get_in() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces =
            ["\n", "booth", "localhost", ":", "[", "]", "::1", "@", "http://", "Bearer ", "none", "é", "9"];
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            fuzz(text.as_bytes());
        }
    }
}
