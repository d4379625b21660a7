//! One HTTP request, within the limits on time, size and address.

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

use encoding_rs::Encoding;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::response::Parts;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::{Connector, DefaultConnector};
use ureq::{Agent, Body};
use url::Url;

use super::CrawlOptions;
use super::guard::{Guard, PrivateAddress};
use super::task::Outcome;
use super::wire::Tolerant;
use crate::source::coding::{self, Coding};

/// The name that robots.txt knows this crawler by.
pub(super) const PRODUCT: &str = "unrender";
pub(super) const USER_AGENT: &str = concat!("unrender/", env!("CARGO_PKG_VERSION"), " (a crawler; obeys robots.txt)");

pub(super) struct Client(Agent);

pub(super) struct Response {
    pub head: Parts,
    body: Body,
}

/// The system's certificate authorities, or those that `SSL_CERT_FILE` names.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes minutes to build")]
fn tls() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build()
}

impl Client {
    pub fn new(seeds: &[Url], options: &CrawlOptions) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // Each hop goes through the frontier, and so through robots.txt, the scope and the delay.
            .max_redirects(0)
            // A proxy would resolve names out of the guard's sight.
            .proxy(None)
            .user_agent(USER_AGENT)
            .accept("text/html,application/xhtml+xml,*/*;q=0.5")
            .accept_encoding("gzip, br, zstd")
            .timeout_global(Some(options.timeout))
            .max_idle_connections(options.threads * 4)
            .max_idle_connections_per_host(options.connections)
            .tls_config(tls())
            .build();
        Self(Agent::with_parts(config, DefaultConnector::new().chain(Tolerant), Guard::new(seeds)))
    }

    pub fn get(&self, url: &Url) -> Result<Response, Outcome> {
        let (head, body) = self.0.get(url.as_str()).call().map_err(failure)?.into_parts();
        Ok(Response { head, body })
    }
}

fn failure(error: ureq::Error) -> Outcome {
    let reason = match error {
        ureq::Error::Other(cause) if cause.is::<PrivateAddress>() => return Outcome::Skipped(cause.to_string()),
        ureq::Error::Http(_) | ureq::Error::BadUri(_) => return Outcome::Skipped("not a valid address".to_owned()),
        ureq::Error::Timeout(_) => "timed out; raise --timeout".to_owned(),
        ureq::Error::Io(cause) => format!("failed: {cause}"),
        other => format!("failed: {other}"),
    };
    Outcome::Retry { reason, pause: None }
}

impl Response {
    pub fn status(&self) -> u16 {
        self.head.status.as_u16()
    }

    pub fn headers(&self, name: &str) -> impl Iterator<Item = Cow<'_, str>> {
        self.head.headers.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()))
    }

    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> String {
        self.headers(name).collect::<Vec<_>>().join(", ")
    }

    pub fn encoding(&self) -> Option<&'static Encoding> {
        Encoding::for_label_no_replacement(self.body.charset()?.trim_matches('"').as_bytes())
    }

    /// The decompressed body, of which one byte more than `limit` is read at most.
    pub fn read(&mut self, limit: u64) -> Result<Vec<u8>, Outcome> {
        let (mut bytes, limit) = (Vec::new(), limit.saturating_add(1));
        self.body.as_reader().take(limit).read_to_end(&mut bytes).map_err(|error| failure(error.into()))?;
        if bytes.len() as u64 == limit {
            return Ok(bytes);
        }
        let undo = |body, coding| coding::undo(coding, body, limit, false);
        let plain = self.header("content-encoding").rsplit(',').filter_map(Coding::named).try_fold(bytes.into(), undo);
        plain.map(Cow::into_owned).map_err(|error| Outcome::Failed(format!("damaged in its compression: {error}")))
    }

    pub fn redirect(&self, from: &Url) -> Option<Url> {
        let location = self.head.headers.get("location").filter(|_| self.head.status.is_redirection())?;
        let mut target = from.join(&String::from_utf8_lossy(location.as_bytes())).ok().filter(super::scope::is_web)?;
        target.set_fragment(None);
        target.set_password(None).and(target.set_username("")).ok().map(|()| target)
    }

    /// Some if the status says to come back later.
    pub fn retry(&self) -> Option<Outcome> {
        let status = self.status();
        // A server that is overloaded and names no time gets the pause of a retry, for all its pages.
        let pause =
            retry_after(&self.header("retry-after"), Timestamp::now()).or([429, 503].contains(&status).then_some(0));
        matches!(status, 408 | 429 | 500..).then(|| Outcome::Retry { reason: format!("answered {status}"), pause })
    }
}

/// In milliseconds. The header holds seconds or a date.
fn retry_after(value: &str, now: Timestamp) -> Option<i64> {
    let seconds = value.trim().parse::<u32>().map(|seconds| i64::from(seconds) * 1000);
    let date = || DateTimeParser::new().parse_timestamp(value.trim()).ok();
    seconds.ok().or_else(|| Some((date()?.as_millisecond() - now.as_millisecond()).max(0)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        let pauses = ["7", "Sun, 01 Mar 2026 12:01:00 GMT", "soon"].map(|value| super::retry_after(value, now));
        assert_eq!(pauses, [Some(7000), Some(60_000), None]);
    }
}
