"""Which of a project's tracked files hold keys, and so are sent to no other machine."""

import re

from .files import is_secret, looks_like_test

START_BYTES = 4096

_CERTIFICATE = re.compile(r"\.(pem|key|crt|p12|pfx|jks|keystore)$", re.IGNORECASE)


def stays_here(path: str, start: bytes) -> bool:
    """`start` is the file's first `START_BYTES`. Certificates among the tests' data are made for tests."""
    if looks_like_test(path) and _CERTIFICATE.search(path):
        return False
    return is_secret(path) or (b" PRIVATE KEY-----" in start and not path.endswith((".py", ".js", ".ts")))
