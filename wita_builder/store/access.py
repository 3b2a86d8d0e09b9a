"""The credentials for a server and the certificates to trust, from the `WITA_KB_` variables."""

import base64
import os
import re
import ssl
from typing import Any

import elastic_transport

from dsg.errors import DSGError

CREDENTIALS = "Set WITA_KB_USER and WITA_KB_PASSWORD, or WITA_KB_API_KEY."


class Node(elastic_transport.Urllib3HttpNode):
    """Checks a certificate from the user's own authority as Python did before 3.13: its chain, dates and host.

    3.13 also wants `keyUsage` in the authority, which those that Elasticsearch made before April 2025 lack.
    The flag is cleared in the node's own context, since a context that we gave would get the public authorities too.
    """

    def __init__(self, config: elastic_transport.NodeConfig) -> None:
        super().__init__(config)
        if config.ca_certs and self.pool:
            self.pool.conn_kw["ssl_context"].verify_flags &= ~ssl.VERIFY_X509_STRICT


def why_untrusted(cause: str) -> str:
    """What to do about a certificate that was refused, given what the user has set."""
    if re.search("mismatch|doesn't match", cause):
        return "Put a host or address that the certificate names in the URL."
    if re.search("expired|not yet valid", cause):
        return "Renew the certificate, or check this machine's clock."
    if authority := _variable("CA_CERTS"):
        return (
            f"No authority in {authority} (WITA_KB_CA_CERTS) vouches for it. Copy the PEM file from this very server, "
            "or give WITA_KB_FINGERPRINT in its place."
        )
    if _variable("FINGERPRINT"):
        return (
            "WITA_KB_FINGERPRINT is of no certificate that this server sends. Take it from this very server, or give "
            "WITA_KB_CA_CERTS in its place."
        )
    return (
        "Set WITA_KB_CA_CERTS to the file of the authority that signed it (Elasticsearch's config/certs/http_ca.crt), "
        "or WITA_KB_FINGERPRINT to the SHA-256 fingerprint that it printed at its first start."
    )


def _variable(name: str) -> str:
    return os.environ.get(f"WITA_KB_{name}", "").strip()


def authorization() -> dict[str, str]:
    """The header that says who we are, if the user has said so."""
    user, key = _variable("USER"), _variable("API_KEY")
    if user and key:
        raise DSGError("Both WITA_KB_USER and WITA_KB_API_KEY are set. Unset one of them.")
    if key and not re.fullmatch("[!-~]+", key):
        raise DSGError("WITA_KB_API_KEY is not a key. Give the `encoded` value alone, or `id:api_key`.")
    if key:
        return {"Authorization": f"ApiKey {_base64(key) if ':' in key else key}"}
    login = f"{user}:{os.environ.get('WITA_KB_PASSWORD', '')}"
    return {"Authorization": f"Basic {_base64(login)}"} if user else {}


def _base64(text: str) -> str:
    return base64.b64encode(os.fsencode(text)).decode()


def trust(url: str) -> dict[str, Any]:
    """Which certificate to accept, as settings of a node. By default, one that a public authority signed."""
    authority, fingerprint = _variable("CA_CERTS"), _variable("FINGERPRINT")
    if authority and fingerprint:
        raise DSGError("Both WITA_KB_CA_CERTS and WITA_KB_FINGERPRINT are set. Unset one of them.")
    if (authority or fingerprint) and not url.startswith("https:"):
        name = "CA_CERTS" if authority else "FINGERPRINT"
        raise DSGError(f"WITA_KB_{name} is set, but {url} does not use TLS. Start the URL with https://, or unset it.")
    if fingerprint:
        digits = fingerprint.rpartition("=")[2].replace(":", "")  # openssl prints "sha256 Fingerprint=AB:CD:..."
        if not re.fullmatch("[0-9a-fA-F]{64}", digits):
            raise DSGError("WITA_KB_FINGERPRINT is not a SHA-256 fingerprint, which has 64 hexadecimal digits.")
        return {"ssl_assert_fingerprint": digits}
    if authority and not os.path.isfile(authority):
        raise DSGError(f"WITA_KB_CA_CERTS names {authority}, which is not a file. Give a PEM file of certificates.")
    return {"ca_certs": authority} if authority else {}
