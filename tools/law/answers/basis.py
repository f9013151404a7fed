"""Retrieval for a legal question: the provisions in force that bear on it, and similar decisions."""

import datetime
from itertools import chain, islice

from ....core.results.cite import Precedent, Provision
from ..check import Checker
from ..extract import extract
from ..jurisdictions import written
from ..records import Life, provision, split
from ..relevance.model import Assessment
from ..relevance.signals import Evidence
from ..store import Store, sql
from .findings import Basis
from .texts import read_articles

PROVISIONS, PRECEDENTS = 20, 5
_EXCERPT, _GIST, _CITES = 3000, 700, 8


def find_basis(store: Store, question: str, day: datetime.date | None, translation: str = "") -> Basis:
    """Without a `day`, or past what the store knows, each provision is taken on its last known day."""
    checker, query = Checker(store), translation or question
    evidence = Evidence(store, query, min(day or store.as_of, store.as_of))
    mentions = extract(question, store.law, store.names)
    named = [provision(store.key(m.act), m.article) for m in mentions if m.act and m.article]
    ranked = [] if evidence.blank else [node for node, _ in Assessment(evidence).ranking()]
    nodes = dict.fromkeys(chain(named, ranked))
    store.fetch(split(node)[0] for node in islice(nodes, 2 * PROVISIONS))
    standing = list(islice(filter(None, (_standing(checker, node, day) for node in nodes)), PROVISIONS))
    provisions = [article.provision for article in read_articles(store, standing)]
    known_to = max((life.as_of for life, _ in standing), default=store.as_of)
    return Basis(
        query=query,
        date=day,
        known_to=known_to,
        provisions=[_excerpt(one) for one in provisions],
        precedents=_precedents(evidence),
        named=named,
        lack=_lack(store, day, known_to, found=bool(provisions)),
    )


def _standing(checker: Checker, node: str, day: datetime.date | None) -> tuple[Life, datetime.date] | None:
    act, article = split(node)
    if statute := checker.statute(act):
        last = statute.known_to(article)
        found = statute.on(article, min(day or last, last))
        if found.status == "grounded" and found.life:
            return found.life, day or last
    return None


def _excerpt(one: Provision) -> Provision:
    long = one.text and len(one.text) > _EXCERPT
    return one.model_copy(update={"text": f"{(one.text or '')[:_EXCERPT]}…"}) if long else one


def _precedents(evidence: Evidence) -> list[Precedent]:
    store, similar = evidence.store, evidence.similar
    if not similar:
        return []
    rows = store.rows(f"""
        SELECT doc, id, numbers, date, court, name, gist[:{_GIST}], cites FROM {store.table("decisions")}
        WHERE doc IN ({", ".join(map(str, similar))})
          AND coalesce(date <= {sql.literal(str(evidence.day))}, true)""")
    rows.sort(key=lambda row: (-similar[row[0]], row[0]))
    return [
        Precedent(
            id=id,
            numbers=numbers,
            date=day,
            court=court,
            name=name,
            gist=" ".join(gist.split()),
            cites=[_name(store, node) for node in cites[:_CITES]],
        )
        for _, id, numbers, day, court, name, gist, cites in rows[:PRECEDENTS]
    ]


def _name(store: Store, node: str) -> str:
    key, article = split(node)
    return written(store.law, store.acts[key].name if key in store.acts else key, article)


def _lack(store: Store, day: datetime.date | None, known_to: datetime.date, *, found: bool) -> str | None:
    if day and day > known_to:
        return f"the store has no basis for {day}: it knows the law only up to {known_to}"
    if found:
        return None
    if not store.manifest.book and not store.decisions:
        return (
            "the store has no basis for an answer: it holds no texts or decisions "
            f"(add them with `vouchgraph law sync {store.law}` or `vouchgraph law import`)"
        )
    return "the store has no basis for an answer: no provision in force matches the question"
