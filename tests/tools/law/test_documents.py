import zipfile

import pytest

from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law import documents
from vouchgraph.tools.law.documents import html_text, read_document

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


def pdf(path, *pages, trailer=""):
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources {font} "
            f"/Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    path.write_text(f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n")
    return path


def written(*operations):
    return f"BT /F 12 Tf 14 TL 50 700 Td {' '.join(operations)} ET"


def docx(path, body, footnote=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        archive.writestr(
            "word/footnotes.xml",
            f'<w:footnotes {WORD}><w:footnote w:id="2">{footnote}</w:footnote></w:footnotes>',
        )
    return path


def paragraph(text, more=""):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r>{more}</w:p>"


def test_html_keeps_blocks_apart_and_words_together():
    page = "<style>p{}</style><p>ст.&nbsp;1<b>73</b><sup>2</sup></p><table><td>1<td>2</table><script>x"
    assert html_text(page) == "ст. 173²\n1 2"


def test_html_is_read_to_any_depth():
    assert html_text("<div>" * 5000 + "deep" + "</div>" * 5000 + "after") == "deep\nafter"


def test_docx_has_its_tables_footnotes_and_superscripts(tmp_path):
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>'
    body = (
        paragraph("ст. 173", raised)
        + paragraph("ст. 625", '<w:r><w:footnoteReference w:id="2"/></w:r>')
        + f"<w:tbl><w:tr><w:tc>{paragraph('cell')}</w:tc></w:tr></w:tbl>"
    )
    assert (
        read_document(docx(tmp_path / "a.DOCX", body, paragraph("note"))) == "ст. 173²\nст. 625\ncell\nnote"
    )


def test_docx_has_its_headers_and_comments(tmp_path):
    path = docx(tmp_path / "a.docx", paragraph("body"))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("word/header1.xml", f"<w:hdr {WORD}>{paragraph('ст. 997 КК')}</w:hdr>")
        comment = f'<w:comment w:id="0">{paragraph("ст. 998 КК")}</w:comment>'
        archive.writestr("word/comments.xml", f"<w:comments {WORD}>{comment}</w:comments>")
    assert read_document(path) == "body\nст. 997 КК\nст. 998 КК"


def test_docx_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_MARKUP_BYTES", 1000)
    with pytest.raises(UsageError, match="unpacks to more than the limit"):
        read_document(docx(tmp_path / "a.docx", paragraph("x" * 2000)))


def test_rtf(tmp_path):
    (path := tmp_path / "a.rtf").write_text(r"{\rtf1\ansi\ansicpg1251 \'f1\'f2. 625}")
    assert read_document(path) == "ст. 625"


def test_pdf_keeps_a_raised_digit_out_of_its_number(tmp_path):
    first = written("(42 U.S.C. 1983) Tj /F 8 Tf 5 Ts (14) Tj /F 12 Tf 0 Ts ( and 28) Tj (1331) '")
    assert (
        read_document(pdf(tmp_path / "a.pdf", first, written("(next) Tj")))
        == "42 U.S.C. 1983¹⁴ and 28\n1331\nnext"
    )


def test_pdf_keeps_hyphenation_for_the_extractor_to_undo(tmp_path):
    assert (
        read_document(pdf(tmp_path / "a.pdf", written("(under sec-) Tj (tion 5) '"))) == "under sec-\ntion 5"
    )


@pytest.mark.parametrize(
    ("pages", "trailer", "message"),
    [
        ([written("(text) Tj"), PICTURE + written("(Case 1:20 Page 2) Tj")], "", "page 2 .* is a scan"),
        ([""], "", "holds no text"),
        ([written("(text) Tj")], LOCK, "is encrypted"),
    ],
)
def test_pdf_without_readable_text_is_refused(tmp_path, pages, trailer, message):
    with pytest.raises(UsageError, match=message):
        read_document(pdf(tmp_path / "a.pdf", *pages, trailer=trailer))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF-1.4 cut", "is damaged"),
        ("a.docx", b"PK\3\4 cut", "is damaged"),
        ("a.html", "ст. 5".encode("cp1251"), "not UTF-8"),
        ("a.html", b"<img src=scan.png>", "holds no text"),
        ("a.hwp", b"", "save a.hwp as DOCX or PDF"),
    ],
)
def test_unreadable_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_document(tmp_path / name)


def test_docx_with_a_broken_part_is_refused(tmp_path):
    with pytest.raises(UsageError, match="as DOCX"):
        read_document(docx(tmp_path / "a.docx", "<w:p>"))
