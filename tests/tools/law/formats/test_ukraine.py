import json
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.law import holdings, import_file, look_up, status
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law.check import check_text
from vouchgraph.tools.law.formats.rada import restore_hyphens
from vouchgraph.tools.law.importer import import_paths
from vouchgraph.tools.law.store import open_store

ACT = "Про пасіки"
TEXT = """ЗАКОН УКРАЇНИ
Про пасіки
{Із змінами, внесеними згідно із Законом № 1-IX від 02.03.2021}
Стаття 1. Вулики
Вулик має номер.
{Статтю 11 виключено на підставі Закону № 1-IX від 02.03.2021}
Стаття 12. Рої
Рій належить пасічнику.
{Закон доповнено статтею 12 згідно із Законом № 9-VIII від 05.06.2018}
Стаття 2. Мед
Мед зважують.
"""


def page(articles, day="01.02.2022", state="Чинний"):
    body = "".join(f'<p><a name="n"></a>\nСтаття {n} . Назва</p><p>Текст.</p>' for n in articles)
    return (
        f'<html><head><meta name="Nreg" content="7-20"></head><body><h1>{ACT}</h1><h4>Стан: {state}</h4>'
        f"<h5>Ідентифікатор: 7-20</h5><h3>Текст документа від {day}:</h3>{body}</body></html>"
    )


def test_text_with_flattened_numbers_and_its_card(tmp_path):
    card = {"nreg": "7-20", "nazva": ACT, "datred": 20210401, "hist": [{"podid": 1, "poddat": 20150101}]}
    (tmp_path / "card.json").write_text(json.dumps(card))
    (tmp_path / "7-20.txt").write_text(TEXT, encoding="utf-8")
    import_paths("ua", [tmp_path])
    assert [status("ua", ACT, n) for n in ("1", "1-1", "1-2", "12")] == [
        "grounded",
        "not_in_force",
        "grounded",
        "nonexistent",
    ]
    assert look_up("ua", ACT, "1-2").title == "Рої"
    assert status("ua", ACT, "1-2", "2017-01-01") == "not_in_force"
    assert status("ua", ACT, "1-2", "2018-07-01") == "unverifiable"  # adoption is not effect
    assert status("ua", ACT, "1", "2014-01-01") == "not_in_force"


def test_a_later_edition_bounds_insertions_and_repeals(tmp_path):
    import_file(tmp_path, "ua", "a.xml", page(range(1, 13)))
    import_file(tmp_path, "ua", "b.xml", page([*range(1, 12), "11 - 1"], "01.02.2024"))
    days = ("2022-02-01", "2023-01-01", "2024-02-01")
    assert [status("ua", ACT, "12", day) for day in days] == ["grounded", "unverifiable", "not_in_force"]
    assert [status("ua", ACT, "11-1", day) for day in days] == ["not_in_force", "unverifiable", "grounded"]
    assert status("ua", ACT, "3", "2023-01-01") == "grounded"


def test_an_excerpt_repeals_nothing(tmp_path):
    import_file(tmp_path, "ua", "a.xml", page(range(1, 13)))
    import_file(tmp_path, "ua", "b.xml", page([1], "01.02.2024"))
    assert status("ua", ACT, "12") == "grounded"


def test_a_repealed_act_and_a_page_cut_short(tmp_path):
    with pytest.raises(UsageError, match="cut short"):
        import_file(tmp_path, "ua", "a.xml", page([1, 2])[:-20])
    import_file(tmp_path, "ua", "a.xml", page([1, 2], state="Втратив чинність"))
    assert status("ua", ACT, "1") == "not_in_force"


def test_markdown(tmp_path):
    text = f"# {ACT}\n\n##### Ідентифікатор: 7-20\n\n### Текст документа від 23.04.2022:\n\n"
    import_file(
        tmp_path, "ua", "a.md", text + "[]{#n5}\nСтаття 1 - 1 . Рої\n\n[]{#n6}\nЗа [законом](/go/1).\n"
    )
    found = look_up("ua", ACT, "1-1")
    assert (found.status, found.title, found.as_of) == ("grounded", "Рої", date(2022, 4, 23))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=130))
def test_flattened_numbers_are_restored(insertions):
    articles = [
        f"{n}-{i}" if i else str(n) for n, count in enumerate(insertions, 1) for i in range(count + 1)
    ]
    assert restore_hyphens([article.replace("-", "") for article in articles]) == articles


def test_gaps_and_quoted_articles_do_not_confuse_the_numbers():
    assert restore_hyphens(["1", "120", "124", "1241", "7", "125"]) == [
        "1",
        "120",
        "124",
        "124-1",
        None,
        "125",
    ]


def test_the_registers_export_with_texts_beside_it(tmp_path):
    rows = ["doc_id\tcause_num\tadjudication_date\tdoc_url\tstatus"]
    rows += [f'{n}\t"757/{n}/21"\t"2021-03-04 00:00:00+02"\tfiles/a{n}.rtf\t{n % 2}' for n in (1, 2, 3)]
    with zipfile.ZipFile(tmp_path / "edrsr_data_2021.zip", "w") as archive:
        archive.writestr("documents.csv", "\n".join(rows))
    escaped = "".join(f"\\'{byte:02x}" for byte in "ст. 625 ЦК України".encode("cp1251"))
    (tmp_path / "a1.rtf").write_text("{\\rtf1\\ansi\\ansicpg1251 " + escaped + "}")
    old = '<meta content="text/html; charset=windows-1251"><p>Справа № 5/6/06<p>1 червня 2006 року ст. 526 ЦК України'
    (tmp_path / "195.html").write_bytes(old.encode("cp1251"))
    result = import_paths("ua", [tmp_path])
    assert (result.refused_count, holdings("ua").decisions, holdings("ua").edges) == (1, 3, 2)
    cited = check_text("Див. постанову у справі № 757/3/21 та постанову у справі № 757/2/21.", "ua").citations
    assert [c.status for c in cited] == ["grounded", "unverifiable"]


def test_an_id_in_another_case_is_the_same_act(tmp_path):
    import_file(tmp_path, "ua", "a.xml", page([1, 2]).replace("7-20", "7/96-ВР"))
    import_file(tmp_path, "ua", "b.xml", page([1, 2], "01.02.2023").replace("7-20", "7/96-вр"))
    with open_store("ua") as store:
        assert [life.article for life in store.lives(store.key(ACT))] == ["1", "2"]
