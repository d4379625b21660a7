//! How much of a server's certificate each `sslmode` checks.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::error::Error;

type Signed = Result<HandshakeSignatureValid, rustls::Error>;

#[derive(Debug)]
pub(super) struct Trust {
    /// Empty if any certificate will do.
    roots: Vec<CertificateDer<'static>>,
    checks_name: bool,
    provider: Arc<CryptoProvider>,
}

impl Trust {
    /// With a file of roots, every mode checks the chain.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes minutes to build")]
    pub fn new(mode: &str, file: Option<&Path>) -> Result<Self, Error> {
        let verifies = mode.starts_with("verify-");
        let roots = match file.filter(|file| verifies || file.exists()) {
            Some(file) => CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect)
                .ok()
                .filter(|roots: &Vec<_>| !roots.is_empty())
                .ok_or_else(|| Error::Postgres(format!("{} is no readable file of certificates", file.display())))?,
            None if verifies => rustls_native_certs::load_native_certs().certs,
            None => Vec::new(),
        };
        if verifies && roots.is_empty() {
            return Err(Error::Postgres(
                "found no trusted certificates; name a file of them in sslrootcert".to_owned(),
            ));
        }
        Ok(Self {
            roots,
            // Anyone can get a certificate that the system's roots have signed.
            checks_name: mode == "verify-full" || (verifies && file.is_none()),
            provider: Arc::new(rustls::crypto::ring::default_provider()),
        })
    }

    pub fn provider(&self) -> Arc<CryptoProvider> {
        Arc::clone(&self.provider)
    }

    /// rustls cannot read a certificate of version 1, which `openssl x509 -req` makes.
    fn unless_unread(&self, certificate: &CertificateDer<'_>, signed: Signed) -> Signed {
        let is_unchecked = self.roots.is_empty() && ParsedCertificate::try_from(certificate).is_err();
        if is_unchecked { Ok(HandshakeSignatureValid::assertion()) } else { signed }
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.roots.is_empty() {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(own)?;
        // A self-signed certificate that is its own root calls itself an authority, which rustls refuses of a server.
        if !self.roots.iter().any(|root| root == own) {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(self.roots.iter().cloned());
            let algorithms = self.provider.signature_verification_algorithms.all;
            verify_server_cert_signed_by_trust_anchor(&parsed, &store, intermediates, now, algorithms)?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Signed {
        self.unless_unread(
            own,
            verify_tls12_signature(message, own, signed, &self.provider.signature_verification_algorithms),
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Signed {
        self.unless_unread(
            own,
            verify_tls13_signature(message, own, signed, &self.provider.signature_verification_algorithms),
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
