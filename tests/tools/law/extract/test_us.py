import pytest

from vouchgraph.tools.law.extract import extract

SHORT = {f"{title} U.S.C.": str(title) for title in range(1, 55)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "18 U.S.C. §§ 1341, 1346 & 2; 21 U.S.C. §§ 841(a)(1), (b), and 846",
            "18 1341; 18 1346; 18 2; 21 841; 21 846",
        ),
        (
            "42 U.S.C.A. § 1; 42 USCS § 2; 42 U.S. Code § 3; 42U.S.C.§4; 42 usc 5",
            "42 1; 42 2; 42 3; 42 4; 42 5",
        ),
        ("18  U.S.C.   \n\n    -12-\n\n922(g)(1).", "18 922"),
        ("42 U.S.C. §§ 2000e to 2000e-17, 12101-213", "42 2000e..2000e-17; 42 12101..12213"),
        ("42 U.S.C. §§ 2000e-2 to -4", "42 2000e-2; 42 2000e-3; 42 2000e-4"),
        ("42 U.S.C. §§ 1320a–7b(b), 5714-21; 20 U.S.C. § 1087-51", "42 1320a-7b; 42 5714-21; 20 1087-51"),
        ("42 U.S.C. § 1983, 30 days later; 18 U.S.C. § 2, 15 defendants", "42 1983; 18 2"),
        ("28 U.S.C. §§ 1291, 436 U.S. 658", "28 1291; case[436 U.S. 658]"),
        ("18 U.S.C. § 1001² and 42 U.Ѕ.С. § 1983", "18 1001; 42 1983"),
        ("section 3 or section 4 of title 9, and section 5 of such title", "9 3; 9 4; 9 5"),
        ("Title 42 of the U.S. Code, § 1983; Title 28, Section 1331", "42 1983; 28 1331"),
        ("5 U.S.C. § 7702.4 Her case; 42 U.S.C. § 1630.2(g)", "5 7702; 42 1630.2"),
        ("8 U.S.C. § 1182; 28 U.S.C. § 1; section 1182 of this title", "8 1182; 28 1; 8 1182"),
        ("8 U.S.C. § 110; § 441, 110 Stat. 1279", "8 110; unresolved[§ 441]; unresolved[110 Stat. 1279]"),
        ("IRC § 162(a); § 362(a) of the Bankruptcy Code", "26 162; 11 362"),
        ("5 U.S.C. app. 3, § 2; 42 U.S.C. § 1983 note", "5 U.S.C. App. 2; 42 1983 note"),
        ("Section 1447(d) bars review. 28 U.S.C. § 1447.", "28 1447; 28 1447"),
        (
            "28 U.S.C. § 1332. Cal. Civ. Code § 1714. Id. § 1715.",
            "28 1332; unresolved[Cal. Civ. Code § 1714]; unresolved[Id. § 1715]",
        ),
        ("Cal. Penal Code § 9999, 18 U.S.C. § 2", "unresolved[Cal. Penal Code § 9999]; 18 2"),
        ("18 U.S.C. § 371, § 99999, 21 U.S.C. § 841", "18 371; 18 99999; 21 841"),
        (
            "29 U.S.C. § 207; 29 CFR § 541.2. Id. § 541.",
            "29 207; regulation[29 CFR § 541.2]; unresolved[Id. § 541]",
        ),
        (
            "section 102 of title 8 of the Delaware Code",
            "unresolved[section 102 of title 8 of the Delaware Code]",
        ),
        ("RCW 9A.36.011; 18 U.S.C. ch. 44", "unresolved[RCW 9A.36.011]; unresolved[18 U.S.C. ch. 44]"),
        ("Section 7 of the Clayton Act, 15 U.S.C. § 18. The Clayton Act applies.", "15 18"),
        ("under the Tenant Fairness Act of 2019", "unresolved[Tenant Fairness Act of 2019]"),
        (
            "U.S.S.G. § 4B1.1; Fed. R. Civ. P. 12(b)(6)",
            "regulation[U.S.S.G. § 4B1.1]; regulation[Fed. R. Civ. P. 12(b)(6)]",
        ),
        ("Pub. L. 111-148, 124 Stat. 119", "unresolved[Pub. L. 111-148]; unresolved[124 Stat. 119]"),
        ("Smith v. Jones held so. 598 U.S. ___", "case[Smith v. Jones]; case[598 U.S. ___]"),
        ("See Section 3 below, section 9 of the employment agreement, and 5 Jan. 2020.", ""),
    ],
)
def test_forms(read, text, expected):
    assert read(text, "us", short=SHORT) == expected


def test_this_title_is_the_one_that_the_text_is_in():
    mentions = extract("section 1 of title 5 and section 2 of this title", "us", within="7 U.S.C.")
    assert [mention.act for mention in mentions] == ["5 U.S.C.", "7 U.S.C."]


def test_only_the_inside_of_a_range_is_implied():
    assert [mention.implied for mention in extract("18 U.S.C. §§ 1961–63", "us")] == [False, True, False]


def test_a_note_is_not_the_section():
    assert [mention.kind for mention in extract("42 U.S.C. § 1983 note", "us")] == ["unresolved"]


def test_cases_have_one_key_however_they_are_spaced():
    text = "See Patel v. Del Taco, Inc., 446 F. 3d 996, 998; 446 F.3d at 999; 135 S.Ct. 2551; 9 Zz. Rep. 4."
    mentions = extract(text, "us")
    assert [mention.key for mention in mentions] == [
        "446 F.3d 996",
        "446 F.3d 996",
        "135 S. Ct. 2551",
        "9 Zz. Rep. 4",
    ]
    assert mentions[0].parties == "Patel v. Del Taco, Inc."


def test_line_numbers_are_not_titles(read):
    text = "10 one\n11 under 28\n12 U.S.C. § 1332\n13 two\n14 three\n"
    assert read(text, "us", short=SHORT) == "28 1332"


def test_a_table_of_successive_titles_is_not_line_numbers(read):
    text = "\n".join(f"{title} U.S.C. § 1" for title in range(15, 21))
    assert read(text, "us", short=SHORT) == "15 1; 16 1; 17 1; 18 1; 19 1; 20 1"
