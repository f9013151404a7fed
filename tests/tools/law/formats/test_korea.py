from datetime import date

import pytest

from support.law import ACT, holdings, import_file, look_up, status
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.formats.korea import case_numbers


def markdown(body, name=ACT, day="2020-01-01", act_id="999907"):
    return f"---\n제목: {name}\n법령ID: '{act_id}'\n시행일자: {day}\n---\n\n# {name}\n\n{body}"


def test_markdown_with_a_deleted_article_and_addenda(tmp_path):
    body = "##### 제1조 (목적)\n\n**①** 본문\n\n##### 제1조의2\n\n삭제 <2016.1.6>\n\n## 부칙\n\n##### 제2조 (경과)\n\n본문"
    import_file(tmp_path, "kr", "법률.md", markdown(body))
    assert [status("kr", ACT, n) for n in ("1", "1의2", "2")] == ["grounded", "not_in_force", "nonexistent"]
    assert status("kr", ACT, "2", "2000-01-01") == "unverifiable"


def test_the_repeal_of_a_namesake_spares_the_live_act(tmp_path):
    repeal = markdown("##### 제0조\n\n근로기준법은 이를 폐지한다.", "근로기준법", "1997-03-13", "001769")
    import_file(tmp_path, "kr", "법률.md", repeal)
    assert status("kr", "근로기준법", "23") == "grounded"


def test_future_law_is_not_in_force_yet(tmp_path):
    first = "##### 제1조 (목적)\n\n본문\n\n"
    import_file(tmp_path, "kr", "a.md", markdown(first))
    import_file(tmp_path, "kr", "b.md", markdown(first + "##### 제2조 (새것)\n\n본문", day="2990-01-01"))
    assert look_up("kr", ACT, "1").date == date.today()
    assert status("kr", ACT, "2") != "grounded"


def test_a_renamed_act_answers_to_both_names(tmp_path):
    import_file(tmp_path, "kr", "a.md", markdown("##### 제1조\n\n본문"))
    import_file(tmp_path, "kr", "b.md", markdown("##### 제1조\n\n본문", "새 시험법", "2021-01-01"))
    assert look_up("kr", ACT, "1").act == look_up("kr", "새시험법", "1", "2020-06-01").act == "새 시험법"


def test_xml_with_a_chapter_heading_and_a_branch_article(tmp_path):
    unit = "<조문단위><조문번호>{}</조문번호>{}<조문여부>{}</조문여부><조문내용>본문</조문내용></조문단위>".format
    facts = f"<기본정보><법령명_한글>{ACT}</법령명_한글><시행일자>20200101</시행일자></기본정보>"
    units = unit(1, "", "조문") + unit(1, "<조문가지번호>2</조문가지번호>", "조문") + unit(2, "", "전문")
    import_file(tmp_path, "kr", "a.xml", f"<법령>{facts}<조문>{units}</조문></법령>")
    assert [status("kr", ACT, n) for n in ("1", "1의2", "2")] == ["grounded", "grounded", "nonexistent"]


def test_xml_entities_are_refused(tmp_path):
    with pytest.raises(UsageError, match="Entities"):
        import_file(tmp_path, "kr", "a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><법령>&b;</법령>')


def test_precedents_take_their_edges_from_the_courts_references(tmp_path):
    head = "---\n판례일련번호: '1'\n사건번호: 90누18\n법원명: 대법원\n선고일자: 1991-03-27\n---\n"
    import_file(
        tmp_path, "kr", "a.md", head + "## 참조조문\n\n민법 제2조, 제3조\n\n## 판례내용\n\n형법 제1조"
    )
    fields = {"판례정보일련번호": 2, "사건번호": "91다5", "선고일자": 19920102, "참조조문": "민법 제4조"}
    xml = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    import_file(tmp_path, "kr", "a.xml", f"<PrecService>{xml}</PrecService>")
    assert holdings("kr").edges == 3
    assert check_text("대법원 1991. 3. 27. 선고 90누18 판결, 대법원 1992. 1. 2. 선고 91다5 판결", "kr").ok


def test_joined_cases():
    assert case_numbers("2000므1257(본소), 1264(반소)") == ["2000므1257", "2000므1264"]
