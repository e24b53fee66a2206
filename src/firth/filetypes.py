"""What a well-known kind of file is, from its first bytes, so that a message can say so.

Libraries of file types know few of this field's files, and take text that starts `BM` for a picture.
"""

import codecs
import re
from functools import cache

HEAD_BYTES = 4096  # enough for every signature

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")  # less Ctrl-Z and Escape, which text can hold
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)  # start UTF-16 and UTF-32
# A zip archive up to the name of its first file, or of any. What the files hold says nothing of its kind.
_FIRST_IN_ZIP = rb"PK\x03\x04.{26}"
_IN_ZIP = rb"(?=PK\x03\x04).*?" + _FIRST_IN_ZIP
_OFFICE_PART = rb"(\[Content_Types\]\.xml|_rels/|docProps/|(xl|word|ppt)/[\w/]+\.xml)"
NUMPY = rb"\x93NUMPY|" + _FIRST_IN_ZIP + rb"[^\x00-\x1f]{1,255}?\.npy"

# The first signature that matches counts.
_NOT_TEXT = {
    "a PNG picture": rb"\x89PNG\r\n",
    "a JPEG picture": rb"\xff\xd8\xff",
    "a GIF picture": rb"GIF8[79]a.{0,32}[\x00-\x08]",
    "a TIFF picture": rb"II\*\x00|MM\x00\*",
    "a BMP picture": rb"BM.{4}\x00{4}.{2}\x00\x00",
    "a WebP picture": rb"RIFF.{4}WEBPVP8",
    "a sound file": rb"RIFF.{4}WAVEfmt|ID3[\x02-\x04]|OggS\x00|fLaC\x00",
    "a video": rb"RIFF.{4}AVI LIST|\x00{3}.ftyp|\x1aE\xdf\xa3",
    "a PDF document": rb"%PDF-\d",
    "an Office document": rb"\xd0\xcf\x11\xe0\xa1\xb1|" + _IN_ZIP + _OFFICE_PART,
    "an OpenDocument file or an e-book": _FIRST_IN_ZIP + rb"mimetype.{0,64}application/",
    "a PyTorch checkpoint": _FIRST_IN_ZIP + rb"[^/\x00-\x1f]{1,255}/data\.pkl|\x80\x02\x8a\x0al\xfc\x9cF",
    "a NumPy file": NUMPY,
    "a tar archive": rb".{257}ustar(\x00|  \x00)",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "an LZ4 archive": rb"\x04\x22\x4d\x18",
    "a program": rb"\x7fELF|MZ\x90\x00|\xcf\xfa\xed\xfe",
    "an SQLite database": rb"SQLite format 3\x00",
    "an HDF5 file": rb"\x89HDF\r\n",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an R data file": rb"(RD[XA]\d\n)?X\n\x00\x00\x00[\x02\x03]",
    "an Arrow or Feather file": rb"ARROW1\x00\x00|FEA1\x00|\xff{4}..\x00\x00\x10\x00\x00\x00",
    "a firth file": rb'.{4}\x00{4}\{.*?"format": ?"firth"',
    "a firth index": rb'.{4}\x00{4}\{.*?"format": ?"firth-index"',
    "a safetensors file": rb'.{4}\x00{4}\{"',
    "a fastText model": rb"\xba\x16\x4f\x2f",
    "a Gensim save": rb"\x80[\x02-\x05].{0,16}gensim\.",
    "a Python pickle": rb"\x80[\x02-\x05][\x95\x8c\x58c(\]}]",
    "a GGUF model": rb"GGUF.\x00{3}",
    "an ONNX model": rb"\x08[\x03-\x14]\x12[\x00-\x28][ -~]*[\x1a\x22\x28\x3a]",
    "a FAISS index": rb"I(xF[2Il]|x[MP].|w..|HN.)..\x00\x00",
    "a finalfusion file": rb"FiFu\x00",
}
_MARKUP = {
    "a Git LFS pointer (`git lfs pull` fetches the file itself)": rb"version https://git-lfs\.",
    "a web page": rb"(?i)(<!--.*?-->\s*)?<(!doctype html|html|head|body|table)[\s>]",
    "an SVG picture": rb"(<\?xml.*?)?<svg[\s>]",
    "an XML document": rb"<\?xml\s",
    "JSON": rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*[-\d"]|\[\s*"[^"\n]*"\s*,',
}


def not_text(head: bytes) -> str | None:
    """Name a picture, PDF, model or other well-known file that is not text.

    Args:
        head: The file's first `HEAD_BYTES` bytes or more, decompressed.

    Returns:
        A name such as "a PNG picture", or None. Zip archives and Parquet files get None: they may hold text.
    """
    return _first_match(_NOT_TEXT, head) if _any_signature().match(head, 0, HEAD_BYTES) else None


def well_known(head: bytes) -> str | None:
    """Name what `not_text` does, or a kind of structured text such as "a web page" or "JSON".

    Args:
        head: The file's first bytes, decompressed.
    """
    return not_text(head) or _first_match(_MARKUP, head.removeprefix(codecs.BOM_UTF8).lstrip())


def is_binary(head: bytes) -> bool:
    """Whether a file holds control characters that text does not. UTF-16 and UTF-32 need their mark.

    Args:
        head: The file's first bytes, decompressed.
    """
    return not head.startswith(WIDE_MARKS) and _CONTROL.search(head) is not None


@cache
def _any_signature() -> re.Pattern[bytes]:
    """One match passes a file of text, which counts in a folder of many small ones."""
    return re.compile(b"|".join(_NOT_TEXT.values()), re.DOTALL)


def _first_match(signatures: dict[str, bytes], head: bytes) -> str | None:
    start = head[:HEAD_BYTES]
    return next((name for name, pattern in signatures.items() if re.match(pattern, start, re.DOTALL)), None)
