"""Made-up texts under real articles' numbers, and for each jurisdiction a question that they answer."""

from support.law import decision, write_rows
from vouchgraph.tools.law.formats import Origin, read_paths
from vouchgraph.tools.law.importer import import_items
from vouchgraph.tools.law.store import open_store

QUESTIONS = {
    "us": "Must a landlord return the tenant's deposit when the lease ends?",
    "ua": "Чи повинен наймодавець повернути наймачеві заставу після закінчення договору найму?",
    "kr": "임대차가 끝나면 임대인은 임차인에게 보증금을 반환하여야 하나요?",
}
_ACTS = {"us": "42 U.S.C.", "ua": "Цивільний кодекс України", "kr": "민법"}
_TEXTS = {
    "us": {
        "1981": "(a) A landlord shall return the tenant's deposit within 15 days after the lease ends.\n"
        "(b) A landlord shall not keep the deposit for ordinary wear, except as section 99999 of this title allows.",
        "1982": "It is unlawful for a landlord to demand a deposit of more than two months' rent from a tenant under a lease.",
        "1983": "A tenant whose deposit the landlord does not return when the lease ends may recover",
        "1985": "The master of a vessel in a collision at sea must rescue all persons in danger.",
        "1986": None,
    },
    "ua": {
        "759": "1. Наймодавець зобов'язаний повернути наймачеві заставу після закінчення договору найму.\n"
        "2. Наймодавець не може утримати заставу за звичайне зношення речі.",
        "760": "1. Застава за договором найму не може перевищувати плати наймача за два місяці.",
    },
    "kr": {
        "618": "**①** 임대인은 임대차가 끝나면 임차인에게 보증금(保證金)을 반환하여야 한다.\n\n**②** 임대인은 통상의 마모를 이유로 보증금을 공제할 수 없다. 다만 차임은 공제할 수 있다.",
        "619": "임대차의 보증금은 임차인이 임대인에게 내는 차임의 두 달분을 넘지 못한다. <개정 2020.6.9>",
        "620": "① 임대인은 임차인의 보증금을 따로 보관한다.\n② 반환할 보증금에는 이자를 붙인다. <신설 2020.6.9>\n③ 삭제 <2020.6.9>",
    },
}
_TITLES = {"1986": "Landlord's deposit and the lease", "619": "보증금의 한도"}


def fill(law, scratch, folder=None):
    """Import into `folder`, or into the user's store."""
    with open_store(law, folder) as store:
        origin = Origin(law, store.as_of)
    rows = [
        {
            "act": _ACTS[law],
            "article": article,
            "text": text,
            "valid_from": "2004-01-01",
            "title": _TITLES.get(article),
        }
        for article, text in _TEXTS[law].items()
    ]
    if law == "us":
        rows[2]["text_truncated"] = True
        rows += [{"id": "1", "date": "2010-05-06", "case_no": "1 F.3d 2", "case_name": "Roe v. Poe"}]
    if law == "kr":
        rows += [decision(1, issues=QUESTIONS["kr"], text="민법 제618조에 따른다.")]
    import_items(law, read_paths([write_rows(scratch / f"{law}.jsonl", rows)], origin, print), folder=folder)
