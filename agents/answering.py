"""What a model is asked about a legal question."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ..core.results.cite import Precedent, Provision
from ..prompts import render
from ..tools.law.answers.doubts import DECLINED
from ..tools.law.answers.findings import Basis, Grounding
from ..tools.law.answers.language import LANGUAGES, language_of
from ..tools.repo.snapshot import digest
from .conversation import LostSampleError
from .models import EMBEDDED, Model
from .state import Request

# The store's material is measured in bytes of UTF-8, which follow tokens more closely than characters do.
_MATERIAL, _LOCAL_MATERIAL, _SHORTEST_EXCERPT = 24_000, 4000, 150
# The embedded model reads Korean and Ukrainian nearly a byte a token, and loses its way in a long prompt.
# It sees only the titles of a few provisions, and its answer is begun for it.
# In those languages it has lost its way if it has not ended within a line.
_SMALL_PROVISIONS, _SMALL_ANSWER, _SMALL_LINE = 3, 240, 80
_OPENINGS = {"kr": "이 질문에 적용되는 조문은", "ua": "Це питання регулює", "us": "This is governed by"}


def translate(model: Model, law: str, question: str) -> str:
    """The store is searched in the law's own language."""
    return _reply(
        model, "translation", [HumanMessage(render("translate", language=LANGUAGES[law], question=question))]
    )


def write_answer(
    model: Model,
    name: str,
    request: Request,
    basis: Basis | None,
    guidance: Sequence[str] = (),
    reviewed: str | None = None,
    faulted: Grounding | None = None,
) -> str:
    """Answer with what `basis` holds, or from memory alone. Raises `LostSampleError`.

    `reviewed` is the answer that a person gave `guidance` on; `faulted` is one to repair.
    """
    law, small = request.settings.law, model.name == EMBEDDED
    room = 0 if small else min(_LOCAL_MATERIAL if model.embedded else _MATERIAL, model.context_tokens)
    task = render(
        "question",
        question=request.text,
        date=request.date or (basis and basis.known_to),
        provisions=_fitted(basis.provisions[: _SMALL_PROVISIONS if small else None], room * 3 // 4)
        if basis
        else [],
        precedents=_fitting(basis.precedents, room // 2) if basis and not small else [],
        guidance=guidance,
        reviewed=reviewed,
        small=small,
    )
    rules = render("jurist", law=law, small=small, declined=DECLINED)
    messages: list[BaseMessage] = [SystemMessage(rules), HumanMessage(task)]
    if faulted:
        messages += [
            AIMessage(faulted.answer),
            HumanMessage(_feedback(faulted, basis, room // 3, small=small)),
        ]
    return _reply(model, name, messages, _OPENINGS.get(language_of(request.text) or "", ""))


def _feedback(faulted: Grounding, basis: Basis | None, room: int, *, small: bool) -> str:
    """The model may cite from memory, so it is now shown the texts that it has not seen."""
    seen = {one.name for one in basis.provisions} if basis else set[str]()
    unseen = [one for one in faulted.provisions if one.name not in seen and one.text]
    return render(
        "bad_answer",
        faults=faulted.faults[:20],
        provisions=[] if small else _fitted(unseen, room),
        small=small,
    )


def _fitted(provisions: Sequence[Provision], room: int) -> list[Provision]:
    """Each text may take a fifth of what the likelier ones left. One that does not fit keeps its title."""
    fitted: list[Provision] = []
    for place, one in enumerate(provisions):
        text, share = (one.text or "").encode(), room // min(5, len(provisions) - place)
        shown = one.text
        if len(text) > share:
            shown = f"{text[:share].decode(errors='ignore')}…" if share >= _SHORTEST_EXCERPT else None
        room -= len((shown or "").encode())
        fitted.append(one.model_copy(update={"text": shown}))
    return fitted


def _fitting(precedents: Sequence[Precedent], room: int) -> list[Precedent]:
    return [one for one in precedents if (room := room - len(one.gist.encode())) >= 0]


def _reply(model: Model, name: str, messages: list[BaseMessage], opening: str = "") -> str:
    """The key holds the prompt's digest, so that one journal can serve many questions."""
    key = f"{name}/{digest(repr([message.text for message in messages]).encode())[:16]}"
    if model.name == EMBEDDED:
        most = _SMALL_ANSWER if opening == _OPENINGS["us"] else _SMALL_LINE
        reply = model.ask(key, messages, temperature=0.3, max_tokens=most, prefill=opening, stop=["\n"])
    else:
        reply = model.ask(key, messages, temperature=0.3, max_tokens=1024 if model.embedded else 8192)
    if reply.lost:
        raise LostSampleError(reply.lost)
    return reply.text.strip()
