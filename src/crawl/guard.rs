//! Keeps a crawled page from steering the crawler into a private network.
//!
//! The check sits in the resolver, so it sees the very addresses that are connected to, however a name resolves.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;

/// ureq resolves before every request, even on an open connection.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);
const REMEMBERED_HOSTS: usize = 10_000;

#[derive(Debug, thiserror::Error)]
#[error("at a private address that no seed names")]
pub(super) struct PrivateAddress;

#[derive(Debug)]
pub(super) struct Guard {
    seed_hosts: Vec<String>,
    known: Mutex<FxHashMap<String, (Instant, Vec<SocketAddr>)>>,
}

impl Guard {
    pub fn new(seeds: &[Url]) -> Self {
        let seed_hosts = seeds.iter().filter_map(Url::host_str).map(str::to_owned).collect();
        Self { seed_hosts, known: Mutex::default() }
    }

    fn look_up(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<Vec<SocketAddr>, ureq::Error> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let origin = format!("{:?} {:?}", uri.scheme_str(), uri.authority());
        if let Some((_, addresses)) = known().get(&origin).filter(|(since, _)| since.elapsed() < REMEMBERED_FOR) {
            return Ok(addresses.clone());
        }
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?.to_vec();
        let mut known = known();
        if known.len() >= REMEMBERED_HOSTS {
            known.clear();
        }
        known.insert(origin, (Instant::now(), addresses.clone()));
        Ok(addresses)
    }
}

impl Resolver for Guard {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let is_named = self.seed_hosts.iter().any(|host| Some(host.as_str()) == uri.host());
        let mut allowed = self.empty();
        let addresses = self.look_up(uri, config, timeout)?.into_iter();
        addresses.filter(|address| is_named || is_public(address.ip())).for_each(|address| allowed.push(address));
        if allowed.is_empty() { Err(ureq::Error::Other(Box::new(PrivateAddress))) } else { Ok(allowed) }
    }
}

/// By IANA's registries of special-purpose addresses. An IPv6 address that carries an IPv4 one counts as that.
fn is_public(address: IpAddr) -> bool {
    let carried = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(v4) => {
            let is_reserved =
                matches!(v4.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(is_reserved || v4.is_private() || v4.is_loopback() || v4.is_link_local() || v4.is_documentation())
        }
        IpAddr::V6(v6) => match v6.segments() {
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] => carried(high, low),
            [0x2002, high, low, ..] => carried(high, low),
            [0x2001, ..0x200 | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x3fff).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_addresses_of_the_open_internet_are_public() {
        let is_public = |address: &str| super::is_public(address.parse().unwrap());
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 169.254.1.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1 \
            255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:1:: 2001:db8::1";
        for address in private.split_whitespace() {
            assert!(!is_public(address), "{address}");
        }
        for address in ["11.0.0.1", "100.128.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1"] {
            assert!(is_public(address), "{address}");
        }
    }
}
