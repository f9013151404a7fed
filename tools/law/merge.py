"""Folding what a file says about an act into what was known, without losing either."""

from collections import defaultdict
from datetime import date, timedelta

from .jurisdictions import fold
from .records import Act, Card, Edition, History, Life
from .store import Store

_DAY = timedelta(days=1)
# A text that lacks more of the known articles than this is an excerpt, and proves nothing about the rest.
_MAY_LACK = 0.1

Articles = dict[str, list[Life]]


def merge(store: Store, items: list[Card | History | Edition]) -> tuple[list[Act], list[Life]]:
    """Return every act that `items` touch, with all its articles."""
    by_id = {act.act_id.casefold(): act.key for act in store.acts.values() if act.act_id}
    groups: dict[str, list[Card | History | Edition]] = defaultdict(list)
    for item in items:
        key = item.act.key
        if key not in store.acts and item.act.act_id:
            key = by_id.setdefault(item.act.act_id.casefold(), key)
        groups[key].append(item)
    books: dict[str, Articles] = {key: defaultdict(list) for key in groups}
    for life in store.read_lives(set(groups), texts=True):
        books[life.act][life.article].append(life)
    acts: list[Act] = []
    for key, group in groups.items():
        act = store.acts.get(key)
        for item in sorted(group, key=_turn):
            if isinstance(item, History):
                act = _history(act, books[key], item)
            elif isinstance(item, Edition):
                act = _edition(act, books[key], item)
            else:
                act = _card(act, item.act)
            names = {item.act.name, *item.act.former_names, *act.former_names}
            act = act._replace(key=key, former_names=tuple(sorted(n for n in names if n != act.name)))
        acts += [act] if act else []
    lives = [life._replace(act=key) for key, book in books.items() for row in book.values() for life in row]
    return acts, lives


def _turn(item: Card | History | Edition) -> tuple[int, date]:
    return (1, item.day) if isinstance(item, Edition) else (0 if isinstance(item, History) else 2, date.min)


def _card(act: Act | None, card: Act) -> Act:
    if act is None:
        return card
    act = act._replace(numbering_from=act.numbering_from or card.numbering_from)
    if _differ(card.act_id, act.act_id):
        return act
    return act._replace(begins=card.begins or act.begins, ends=card.ends or act.ends)


def _history(act: Act | None, book: Articles, history: History) -> Act:
    whole = _covers(book, {life.article for life in history.lives}, history.act.as_of)
    incoming: Articles = defaultdict(list)
    for life in history.lives:
        incoming[life.article].append(_dated(life))
    for article, lives in incoming.items():
        known = book[article]
        newest = max((life.as_of for life in known), default=date.min)
        if newest > history.act.as_of:
            book[article] = [_with_words(life, lives) for life in known]
        else:
            book[article] = [_with_start(life, known) for life in dict.fromkeys(lives)]
    if act is None:
        return history.act
    if fold(history.act.name) == fold(act.name):
        act = act._replace(name=history.act.name)
    if whole and history.act.as_of >= act.as_of:
        return act._replace(as_of=history.act.as_of, source=history.act.source, complete=True)
    return act


def _with_words(life: Life, older: list[Life]) -> Life:
    same = next((other for other in older if other.since and life.stands(other.since)), None)
    return _filled(life, same) if same else life


def _filled(life: Life, other: Life) -> Life:
    """Take the title and the text that `life` lacks."""
    worded = life if life.text else _dated(other)
    return life._replace(title=life.title or other.title, text=worded.text, text_as_of=worded.text_as_of)


def _dated(life: Life) -> Life:
    return life._replace(text_as_of=life.text_as_of or life.as_of) if life.text else life


def _with_start(life: Life, known: list[Life]) -> Life:
    """A row that gives no start does not erase one that is known."""
    same = next((other for other in known if other.stands(life.as_of)), None)
    if same and life.since == life.as_of and life.not_before is None:
        return life._replace(since=same.since, not_before=same.not_before)
    return life


def _covers(book: Articles, articles: set[str], day: date) -> bool:
    standing = {a for a, lives in book.items() if any(life.stands(min(day, life.as_of)) for life in lives)}
    return len(standing - articles) <= _MAY_LACK * len(standing)


def _edition(act: Act | None, book: Articles, edition: Edition) -> Act:
    listed = {life.article for life in edition.lives}
    whole = edition.replaces or (edition.act.complete and _covers(book, listed, edition.day))
    for new in map(_dated, edition.lives):
        lives = book[new.article]
        if new.ended is None:
            _stood(lives, new, edition, act)
        elif any(life.article_to == new.article_to for life in lives):
            lives[:] = [_gone(life, edition, new) for life in lives]
        else:
            lives.append(new)
    for article in book.keys() - listed if whole else ():
        book[article] = [_gone(life, edition, None) for life in book[article]]
    if act is None:
        return edition.act
    if whole and edition.act.as_of >= act.as_of:
        name = act.name if fold(act.name) == edition.act.key else edition.act.name
        names = (*act.former_names, act.name)
        return act._replace(
            name=name, former_names=names, as_of=edition.act.as_of, source=edition.act.source, complete=True
        )
    return act


def _stood(lives: list[Life], new: Life, edition: Edition, act: Act | None) -> None:
    """Record that an article stood on the edition's days."""
    day = edition.day
    ours = (i for i, life in enumerate(lives) if _same_act(life, edition) and not life.article_to)
    place = next((i for i in ours if lives[i].may_stand(day)), None)
    if place is None:
        if act and act.complete and act.as_of < day and new.since == day:
            new = new._replace(not_before=max(new.not_before or date.min, act.as_of + _DAY))
        elif act and act.complete and act.as_of > new.as_of:
            new = new._replace(until=new.as_of + _DAY, ended=act.as_of)
        lives.append(new)
        return
    life = lives[place]
    since = min(life.since or day, day)
    if new.since and life.not_before is None:
        since = min(since, new.since)
    life = _filled(life._replace(since=since), new)
    if life.ended:
        life = life._replace(until=min(max(life.until or day, new.as_of + _DAY), life.ended))
    elif new.as_of >= life.as_of:
        life = life._replace(
            as_of=new.as_of, source=new.source, title=new.title, text=new.text, text_as_of=new.text_as_of
        )
    lives[place] = life


def _gone(life: Life, edition: Edition, stub: Life | None) -> Life:
    """Record that an article did not stand on the edition's day."""
    if not _same_act(life, edition) or life.ended or life.as_of > edition.day:
        return life
    ended = stub.ended if stub and stub.ended and stub.until else edition.day
    return life._replace(
        until=min(ended, life.as_of + _DAY),
        ended=ended,
        as_of=edition.act.as_of,
        source=edition.act.source,
        fate=stub.fate if stub else "repealed",
        moved_to=stub.moved_to if stub else None,
    )


def _same_act(life: Life, edition: Edition) -> bool:
    """An act may share its name with the one that it replaced."""
    return not _differ(life.act_id, edition.act.act_id)


def _differ(one: str | None, other: str | None) -> bool:
    """The Rada writes its ids in either case."""
    return bool(one and other and one.casefold() != other.casefold())
