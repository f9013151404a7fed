"""Decisions that admit all four corruptions under the bundled facts."""

from .law import import_rows

CITATIONS = {
    "us": ["28 U.S.C. § 1291", "18 U.S.C. § 922(g)(1)", "42 U.S.C. § 1983", "11 U.S.C. § 362(a)", "15 U.S.C. § 1125"],
    "kr": ["민법 제750조", "형법 제347조 제1항", "상법 제382조의3", "형사소송법 제364조", "민사소송법 제288조", "민법 제103조"],
    "ua": ["ст. 209-1 КК України", "ст. 185 КК України", "статті 203 ЦК України", "ч. 1 ст. 180 СК України", "статті 115 Кримінального кодексу України"],
}  # fmt: skip
_SENTENCES = {
    "us": "The court,\n  in the matter of {word}, relies on {citation} and finds no error.",
    "kr": "원심은 {word} 사건에서\n  {citation}에 따라 판단하였다.",
    "ua": "Суд у справі {word} керується\n  {citation} і відмовляє у позові.",
}
_DAYS = {"us": "1999-05-06", "kr": "2008-05-06", "ua": "2008-05-06"}


def decisions(law, count=40):
    words = ("".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{n:03}") for n in range(count))
    texts = [
        _SENTENCES[law].format(word=word, citation=CITATIONS[law][n % len(CITATIONS[law])])
        for n, word in enumerate(words)
    ]
    return [{"id": str(n), "date": _DAYS[law], "text": text} for n, text in enumerate(texts)]


def fill(folder, law, count=40):
    return import_rows(folder, law, decisions(law, count))
