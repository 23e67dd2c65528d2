//! Encrypting a connection, and checking whom it is to as far as `sslmode` asks.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connection::refusal;
use crate::Error;
use crate::error::Result;

pub(super) enum Verification {
    /// Any certificate will do, so the connection is safe only from those who merely listen.
    None,
    /// It must be signed by one in this file, or else by one that the system trusts.
    Signed { roots: Option<PathBuf>, checks_name: bool },
}

#[derive(Debug)]
struct Verifier {
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        if let Some(roots) = &self.roots {
            let own = ParsedCertificate::try_from(own)?;
            verify_server_cert_signed_by_trust_anchor(&own, roots, chain, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&own, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, own, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, own, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn trusted(file: Option<&PathBuf>) -> Result<RootCertStore> {
    let certificates = match file {
        Some(file) => CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| {
            Error::unsupported(format!("the certificates in {} cannot be read: {error}", file.display()))
        })?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return Err(Error::unsupported("there is no certificate to check the server's against")
            .with_help("name a file of them with sslrootcert="));
    }
    Ok(roots)
}

pub(super) fn connector(verification: &Verification) -> Result<MakeRustlsConnect> {
    #[allow(deprecated, reason = "it lacks post-quantum keys, but the provider that has them takes minutes to build")]
    let provider = Arc::new(crypto::ring::default_provider());
    let (roots, checks_name) = match verification {
        Verification::None => (None, false),
        Verification::Signed { roots, checks_name } => (Some(trusted(roots.as_ref())?), *checks_name),
    };
    let verifier = Arc::new(Verifier { roots, checks_name, algorithms: provider.signature_verification_algorithms });
    let versions = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = versions.map_err(|error| refusal(error.to_string()))?;
    Ok(MakeRustlsConnect::new(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth()))
}
