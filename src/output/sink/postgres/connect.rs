//! Connects as libpq would. The `postgres` crate knows three of its six `sslmode`s, and leaves certificates to us.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use postgres::config::{Host, SslMode};
use postgres::{Client, Config, NoTls};
use regex::Regex;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::explain;
use super::trust::Trust;
use crate::error::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Takes a setting out of an address in either of libpq's spellings, or else from the environment.
fn take(address: &mut String, key: &str) -> Option<String> {
    let is_url = address.starts_with("postgres://") || address.starts_with("postgresql://");
    let pattern = if is_url { format!("([?&]){key}=([^&]*)&?") } else { format!(r"(^|\s){key}\s*=\s*('[^']*'|\S*)") };
    let pattern = Regex::new(&pattern).expect("the keys are plain words");
    let Some(value) = pattern.captures(address).map(|found| found[2].trim_matches('\'').to_owned()) else {
        return std::env::var(format!("PG{}", key.to_uppercase())).ok().filter(|value| !value.is_empty());
    };
    *address = pattern.replace(address, "$1").trim_end_matches(if is_url { &['?', '&'][..] } else { &[] }).to_owned();
    Some(if is_url { percent_encoding::percent_decode_str(&value).decode_utf8_lossy().into_owned() } else { value })
}

fn usual_roots() -> Option<PathBuf> {
    let file = match std::env::var_os("APPDATA").filter(|_| cfg!(windows)) {
        Some(folder) => PathBuf::from(folder).join("postgresql/root.crt"),
        None => std::env::home_dir()?.join(".postgresql/root.crt"),
    };
    file.is_file().then_some(file)
}

pub(crate) fn connect(flag: &str, address: &str) -> Result<Client, Error> {
    let mut address = address.to_owned();
    let (mode, roots) = (take(&mut address, "sslmode"), take(&mut address, "sslrootcert"));
    let malformed = |_| Error::BadOption(format!("{flag} needs an address like postgresql://user@host/database"));
    let mut config: Config = address.parse().map_err(malformed)?;
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    let by_system = roots.as_deref() == Some("system");
    let mode = mode.as_deref().unwrap_or(if by_system { "verify-full" } else { "prefer" });
    let is_local =
        config.get_hostaddrs().is_empty() && !config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
    let attempts: &[SslMode] = match mode {
        _ if by_system && mode != "verify-full" => {
            return Err(Error::BadOption(format!("{flag}: sslrootcert=system needs sslmode=verify-full")));
        }
        "disable" => &[SslMode::Disable],
        "allow" | "prefer" | "require" | "verify-ca" | "verify-full" if is_local => &[SslMode::Disable],
        "allow" => &[SslMode::Disable, SslMode::Require],
        "prefer" => &[SslMode::Prefer, SslMode::Disable],
        "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
        _ => {
            let modes = "disable, allow, prefer, require, verify-ca or verify-full";
            return Err(Error::BadOption(format!("{flag}: sslmode must be {modes}")));
        }
    };
    let file = if by_system { None } else { roots.map(PathBuf::from).or_else(usual_roots) };
    let mut first_failure = None;
    for &attempt in attempts {
        let client = match attempt {
            SslMode::Disable => config.ssl_mode(attempt).connect(NoTls),
            _ => config.ssl_mode(attempt).connect(tls(Trust::new(mode, file.as_deref())?)?),
        };
        match client {
            Ok(client) => return Ok(client),
            Err(error) => {
                let is_unreachable = error.to_string().starts_with("error connecting");
                first_failure.get_or_insert(error);
                if is_unreachable {
                    break;
                }
            }
        }
    }
    Err(explain(first_failure.expect("each mode has an attempt").into()))
}

fn tls(trust: Trust) -> Result<MakeRustlsConnect, Error> {
    let builder = rustls::ClientConfig::builder_with_provider(trust.provider()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| explain(error.into()))?.dangerous();
    Ok(MakeRustlsConnect::new(builder.with_custom_certificate_verifier(Arc::new(trust)).with_no_client_auth()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_setting_comes_out_of_either_spelling() {
        for (address, rest) in [
            ("postgresql://me@db/x?sslrootcert=%2Fa%20b&port=1", "postgresql://me@db/x?port=1"),
            ("postgresql://me@db/x?sslrootcert=/a%20b", "postgresql://me@db/x"),
            ("host=db sslrootcert = '/a b' port=1", "host=db  port=1"),
        ] {
            let mut address = address.to_owned();
            assert_eq!((super::take(&mut address, "sslrootcert").unwrap().as_str(), address.as_str()), ("/a b", rest));
        }
    }
}
