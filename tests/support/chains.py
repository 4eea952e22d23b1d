"""Certificates that say where their issuer's can be fetched, which trustme's do not."""

import ssl
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import AuthorityInformationAccessOID, NameOID


class Certificate:
    """A name with a dot is a site's, and any other an authority's."""

    def __init__(self, name, issuer=None, issuer_url=None, *, days=30, issuer_name=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = name
        signer, now = issuer or self, datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer_name=_name(issuer_name or signer.name),
            subject_name=_name(name),
            public_key=self.key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=10),
            not_valid_after=now + timedelta(days=days),
        ).add_extension(x509.BasicConstraints("." not in name, None), critical=True)
        if "." in name:
            builder = builder.add_extension(
                x509.SubjectAlternativeName([x509.DNSName(name)]), False
            )
        if issuer_url:
            where = x509.AccessDescription(
                AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
            )
            builder = builder.add_extension(x509.AuthorityInformationAccess([where]), False)
        self.x509 = builder.sign(signer.key, hashes.SHA256())
        self.der, self.pem = map(self.x509.public_bytes, (Encoding.DER, Encoding.PEM))

    def server_context(self, folder):
        """For a server that sends this certificate alone."""
        key = self.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (folder / "server.pem").write_bytes(key + self.pem)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "server.pem")
        return context


def _name(text):
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])
