"""Bytes as text, for every file that people save."""

import json

UNREADABLE = "\ufffd"


def text_of(data: bytes) -> str:
    """From UTF-8, UTF-16 or UTF-32, with or without a byte-order mark.

    Any other byte becomes UNREADABLE, so a comment may be in any code page. The standard library's
    rule rests on the first four bytes. Detectors that guess from statistics misread short files.
    """
    return data.decode(json.detect_encoding(data), errors="replace")
