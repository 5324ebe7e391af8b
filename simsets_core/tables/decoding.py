"""From a text file's bytes to its text."""

import codecs
from encodings.aliases import aliases

from simsets_core.checks import InputError
from simsets_core.text import quoted

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252 (Western European)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "mac-roman": "Mac OS Roman",
    "cp932": "Shift JIS (Japanese)",
    "gb18030": "GB 18030 (Simplified Chinese)",
    "cp950": "Big5 (Traditional Chinese)",
    "cp949": "Windows-949 (Korean)",
}
"""The encodings to offer, by codec. Any other that Python knows is taken too."""

_BY_DEFAULT = ["utf_8", "utf_16", "cp1252"]


class EncodingError(InputError):
    """A file is no text in the encoding that was tried."""


def checked_encoding(encoding: str) -> str:
    """The codec's own name for `encoding`."""
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError:
        name = ""
    if name.replace("-", "_") not in {*aliases, *aliases.values()}:
        raise InputError(f"The encoding {quoted(encoding)} is not known. Write one such as utf-8 or cp1250.")
    return name


def encoding_name(encoding: str) -> str:
    """The name that a person knows `encoding` by."""
    codec = codecs.lookup(encoding).name
    return ENCODINGS.get(codec, codec)


def decoded(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text of the file called `name`, and the encoding that it was read in."""
    from charset_normalizer import from_bytes

    # Given one character to judge by, the library takes the first encoding in which the whole file is valid.
    found = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _BY_DEFAULT,
        steps=1,
        chunk_size=1,
        threshold=1e9,
        preemptive_behaviour=False,
    ).best()
    if found is None or "\0" in (text := str(found)):
        tried = encoding_name(encoding) if encoding else "UTF-8, UTF-16 or Windows-1252"
        raise EncodingError(
            f"{quoted(name)} is not CSV in {tried}. Set its encoding, or save it as CSV UTF-8 or as .xlsx."
        )
    return text, codecs.lookup(found.encoding).name
