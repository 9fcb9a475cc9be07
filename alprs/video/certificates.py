"""Checking a camera's certificate.

FFmpeg checks it on every connection, but calls any failure an input/output error. So Python shakes
hands first, to name the cause and to learn what FFmpeg must be told.
"""

import os
import re
import socket
import ssl
from pathlib import Path
from typing import Any

from alprs.video.addresses import Address
from alprs.video.errors import RefusedError, VideoError

_TLS_PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}
_PEM = re.compile(f"{ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}", re.DOTALL)


class Trust:
    """The certificates in a user's PEM file or, without one, the system's authorities."""

    def __init__(self, file: str | os.PathLike[str] | None = None) -> None:
        self._file = None if file is None else Path(file).absolute()
        self._certificates: list[bytes] = []
        if self._file is None:
            return
        try:
            blocks = _PEM.findall(self._file.read_text("latin-1"))
            self._certificates = [ssl.PEM_cert_to_DER_cert(block) for block in blocks]
            ssl.create_default_context(cafile=self._file)
        except ssl.SSLError, ValueError:
            raise VideoError(f"{file} holds no certificate in PEM form") from None
        except OSError as error:
            raise VideoError(f"cannot read the certificate {file}: {error.strerror}") from None

    def decoder_options(self, address: Address, timeout: float) -> dict[str, str]:
        """FFmpeg's options for the address. Raises OSError if the camera cannot be reached."""
        # FFmpeg's wheels look for the authorities where the machine that built them had them.
        authorities = self._file or ssl.get_default_verify_paths().cafile
        options = {"tls_verify": "1"} | ({"ca_file": str(authorities)} if authorities else {})
        if address.scheme in _TLS_PORTS and (name := self._shake_hands(address, timeout)):
            options["verifyhost"] = name
        return options

    def _shake_hands(self, address: Address, timeout: float) -> str | None:
        """If the user trusts this very certificate, the name in it: cameras make up their own."""
        try:
            if self._file:
                with self._connect(address, timeout, check_name=False) as connection:
                    if connection.getpeercert(binary_form=True) in self._certificates:
                        return _name_in(connection.getpeercert() or {})
            self._connect(address, timeout, check_name=True).close()
        except ssl.SSLCertVerificationError as error:
            raise RefusedError(
                f"its certificate is not trusted ({error.verify_message}); to trust this camera, "
                "save its certificate and give the file to --trust, or to `trust` in a site file"
            ) from None
        except ssl.SSLError:
            raise VideoError("no secure connection; check the scheme and the port") from None
        return None

    def _connect(self, address: Address, timeout: float, *, check_name: bool) -> ssl.SSLSocket:
        context = ssl.create_default_context(cafile=self._file)
        context.check_hostname = check_name
        # Python asks more of certificates and ciphers than FFmpeg does, and than cameras offer.
        context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        context.set_ciphers("DEFAULT")
        host, port = address.host.strip("[]"), address.port or _TLS_PORTS[address.scheme]
        with socket.create_connection((host, port), timeout) as plain:
            return context.wrap_socket(plain, server_hostname=host)


def _name_in(certificate: dict[str, Any]) -> str | None:
    names = [
        n for kind, n in certificate.get("subjectAltName", ()) if kind in ("DNS", "IP Address")
    ]
    names += [n for part in certificate["subject"] for key, n in part if key == "commonName"]
    return str(names[0]) if names else None
