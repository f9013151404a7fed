import json
from datetime import date

from support.law import import_file, look_up, status
from vouchgraph.tools.law.check import check_text

TITLE = """<uscDoc xmlns="http://xml.house.gov/schemas/uslm/1.0" xmlns:dcterms="http://purl.org/dc/terms/">
<meta><dcterms:created>2026-07-16T07:46:42</dcterms:created></meta><main>
<section identifier="/us/usc/t{0}/s1a–1"><heading> Bees</heading><content>Keep bees.</content>
  <sourceCredit>(<date date="1970-08-18"/>; <date date="1990-01-01"/>)</sourceCredit>
  <notes><note><section identifier="/us/usc/t{0}/s2"/></note></notes></section>
<section identifier="/us/usc/t{0}/s3"><sourceCredit>(R.S. § 1; <date date="1979-12-29"/>)</sourceCredit></section>
<section status="repealed" identifier="/us/usc/t{0}/s4...4c"><heading><date date="1967-12-18"/></heading></section>
<section status="transferred" identifier="/us/usc/t{0}/s5 /us/usc/t{0}/s5a"/>
</main></uscDoc>"""


def test_a_title(tmp_path):
    import_file(tmp_path, "us", "usc53.xml", TITLE.format(53))
    expected = {"1a-1": "grounded", "2": "nonexistent", "4b": "not_in_force", "5a": "not_in_force"}
    assert {n: status("us", "53 U.S.C.", n) for n in expected} == expected
    assert status("us", "53 U.S.C.", "1a-1", "1970-08-17") == "not_in_force"
    assert status("us", "53 U.S.C.", "3", "1900-01-01") == "grounded"
    assert look_up("us", "53 U.S.C.", "1a-1").as_of == date(2026, 7, 16)


def test_a_slice_of_a_title_says_nothing_of_the_other_sections(tmp_path):
    before = look_up("us", "17 U.S.C.", "107")
    import_file(tmp_path, "us", "usc17.xml", TITLE.format(17))
    assert look_up("us", "17 U.S.C.", "107") == before


def test_a_lone_section_does_not_make_the_rest_invented(tmp_path):
    import_file(
        tmp_path, "us", "a.xml", '<section identifier="/us/usc/t53/s1"><content>Text</content></section>'
    )
    assert [status("us", "53 U.S.C.", n) for n in "12"] == ["grounded", "unverifiable"]


def test_an_opinion_confirms_its_own_citation_under_its_own_name(tmp_path):
    html = "<p>999 U.S. 5</p><p>Ames v. Birch</p><p>Decided March 27, 1944.</p><p>See\n888 U.S. 1\n</p>"
    opinion = {
        "absolute_url": "/opinion/7/ames-v-birch/",
        "html": html,
        "date_created": "2010-04-28T16:54:42Z",
    }
    import_file(tmp_path, "us", "7.json", json.dumps(opinion))
    text = (
        "Ames v. Birch, 999 U.S. 5 (1944); Cole v. Dunn, 999 U.S. 5 (1944); Ames v. Birch, 888 U.S. 1 (1940)."
    )
    cited = check_text(text, "us", date=date(1950, 1, 1)).citations
    assert [c.status for c in cited] == ["grounded", "unverifiable", "unverifiable"]
