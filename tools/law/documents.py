"""The text of a user's document: plain, Markdown, HTML, RTF, DOCX or PDF.

Each format's library is loaded when a file needs it.
"""

import io
import re
import zipfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from ...core.errors import UsageError
from ...core.inputs import MAX_BYTES, read_text

MAX_FILE_BYTES = 100 * 2**20
"""For PDF and DOCX, whose size is mostly that of their pictures."""

MAX_MARKUP_BYTES = 32 * 2**20
"""For the XML inside a DOCX, once unpacked."""

_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_BLOCKS = re.compile(
    "p|div|br|hr|h[1-6]|li|d[dt]|tr|pre|blockquote|section|article|aside|header|footer|caption|figcaption|table|title"
)
_DIGITS = re.compile(r"(?<=[0-9])(?: |\r\n)?[0-9]")
# The parts of a DOCX that mammoth does not read.
_MARGINS = re.compile(r"word/(?:header[0-9]*|footer[0-9]*|comments)\.xml")
# A scan that a court has stamped has a line or two of real text.
_STAMP_LENGTH = 200


def html_text(markup: str) -> str:
    """Return the text of an HTML page, a line for each block, with raised numbers as superscript digits."""
    parser = import_module("lxml.etree").HTMLParser(target=_HtmlText(), huge_tree=True)
    parser.feed(markup + "\n")
    return parser.close()


class _HtmlText:
    """A target for lxml's parser. It builds no tree, so no depth of nesting cuts the text short."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._open: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        inherited = self._open[-1] if self._open else ""
        style = attributes.get("style", "")
        if tag in ("script", "style", "template") or inherited == "hidden":
            inherited = "hidden"
        elif tag == "sup" or ("vertical-align" in style and "super" in style):
            inherited = "raised"
        self._open.append(inherited)
        self._break(tag)

    def end(self, tag: str) -> None:
        del self._open[-1:]
        self._break(tag)

    def data(self, text: str) -> None:
        state = self._open[-1] if self._open else ""
        if state == "raised":
            # The Rada's pages write article 173² with a hidden hyphen inside the raised part.
            self._pieces.append(text.lstrip("-").translate(_SUPERSCRIPT))
        elif state != "hidden":
            self._pieces.append(text)

    def close(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\0"))
        return "\n".join(filter(None, lines))

    def _break(self, tag: str) -> None:
        if _BLOCKS.fullmatch(tag):
            self._pieces.append("\0")
        elif tag in ("td", "th"):
            self._pieces.append(" ")


def _read_binary(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    return data


def _read_rtf(path: Path) -> str:
    try:
        return import_module("striprtf.striprtf").rtf_to_text(read_text(path))
    except (ValueError, LookupError) as error:
        raise UsageError(f"{path} is not a readable RTF file: {error}") from error


def _no_picture(_: object) -> list[object]:
    return []


def _read_docx(path: Path) -> str:
    mammoth = import_module("mammoth")
    data = io.BytesIO(_read_binary(path))
    try:
        archive = zipfile.ZipFile(data)
        unpacked = sum(entry.file_size for entry in archive.infolist() if "/media/" not in entry.filename)
        if unpacked > MAX_MARKUP_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_MARKUP_BYTES // 2**20} MB")
        markup = mammoth.convert_to_html(
            data, convert_image=_no_picture, include_embedded_style_map=False
        ).value
        margins = [_paragraphs(archive.read(name)) for name in archive.namelist() if _MARGINS.fullmatch(name)]
    except zipfile.BadZipFile as error:
        raise UsageError(f"{path} is damaged, has a password, or is not a DOCX file") from error
    except Exception as error:  # The reader lets whatever a damaged part causes go through.
        raise UsageError(f"cannot read {path} as DOCX: {error}") from error
    # A footnote's mark, and the link back to it, are not part of the text.
    body = html_text(re.sub(r'<a href="#(?:foot|end)note-[^<>]{0,80}>[^<>]{0,10}</a>', "", markup))
    return "\n".join(filter(None, (body, *margins)))


def _paragraphs(part: bytes) -> str:
    root = import_module("defusedxml.ElementTree").fromstring(part)
    lines = ("".join(run.text or "" for run in p.iterfind(".//{*}t")) for p in root.iterfind(".//{*}p"))
    return "\n".join(filter(None, lines))


def _page_text(page: Any) -> str:
    """Return a page's text, with raised digits as superscripts, so that 173² does not become 1732."""
    raw = import_module("pypdfium2.raw")
    characters = page.get_textpage()
    text: str = characters.get_text_range()

    def box(index: int) -> tuple[float, float, float, float]:
        return characters.get_charbox(raw.FPDFText_GetCharIndexFromTextIndex(characters, index))

    def mark(number: re.Match[str]) -> str:
        _, bottom, right, top = box(number.start())
        for digit in _DIGITS.finditer(text, *number.span()):
            left, raised_bottom, next_right, _ = box(digit.end() - 1)
            height = top - bottom
            if bottom + height / 4 < raised_bottom < top and abs(left - right) < height:
                raised = re.sub(
                    r"^\s*([0-9]+)",
                    lambda run: run[1].translate(_SUPERSCRIPT),
                    text[digit.start() : number.end()],
                )
                return text[number.start() : digit.start()] + raised
            bottom, right, top = raised_bottom, next_right, raised_bottom + height
        return number[0]

    text = re.sub(r"[0-9](?:(?: |\r\n)?[0-9])++", mark, text)
    # PDFium marks a hyphen at the end of a line, and leaves the line break out.
    return re.sub("[\x02\ufffe]", "-\n", text).replace("\r\n", "\n")


def _is_scan(page: Any, text: str) -> bool:
    raw = import_module("pypdfium2.raw")
    if len(text.strip()) > _STAMP_LENGTH:
        return False
    width, height = page.get_size()
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2


def _read_pdf(path: Path) -> str:
    pdfium = import_module("pypdfium2")
    pages: list[str] = []
    size = 0
    try:
        with pdfium.PdfDocument(_read_binary(path)) as document:
            for number, page in enumerate(document, 1):
                pages.append(text := _page_text(page))
                if _is_scan(page, text):
                    raise UsageError(f"page {number} of {path} is a scan with no text; run OCR on it first")
                if (size := size + len(text)) > MAX_BYTES:
                    raise UsageError(f"{path} holds more than the limit of {MAX_BYTES // 2**20} MB of text")
                page.close()
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UsageError(f"{path} is encrypted; save a copy without the password") from error
        raise UsageError(f"{path} is damaged, or is not a PDF file") from error
    text = "\n".join(pages)
    if len(re.findall("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]", text)) > len(text) / 10:
        raise UsageError(f"the fonts of {path} do not say which letters they draw; run OCR on it first")
    return text


_READERS: dict[str, Callable[[Path], str]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), lambda path: html_text(read_text(path))),
    ".rtf": _read_rtf,
    ".docx": _read_docx,
    ".pdf": _read_pdf,
}
_UNREAD = (".doc", ".odt", ".hwp", ".hwpx", ".pages", ".wpd")


def read_document(path: Path) -> str:
    """Return the text of a document, chosen by its suffix; any other file, and `-`, is UTF-8 text.

    A document whose text cannot be had is a `UsageError`, so that it never passes for one with no citations.
    """
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise UsageError(f"{suffix} files are not read; save {path.name} as DOCX or PDF")
    if suffix not in _READERS:
        return read_text(path)
    text = _READERS[suffix](path)
    if not text.strip():
        raise UsageError(f"{path} holds no text; if it is a scan, run OCR on it first")
    return text
