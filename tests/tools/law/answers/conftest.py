from contextlib import ExitStack
from datetime import date
from functools import cache

import pytest

from support.answering import QUESTIONS, fill
from vouchgraph.tools.law.answers.basis import find_basis
from vouchgraph.tools.law.answers.grounding import check_answer
from vouchgraph.tools.law.store import open_store


@pytest.fixture(scope="session")
def law_stores(tmp_path_factory):
    with ExitStack() as stack:

        @cache
        def opened(law):
            folder = tmp_path_factory.mktemp(law)
            fill(law, folder, folder / "store")
            return stack.enter_context(open_store(law, folder / "store"))

        yield opened


@pytest.fixture(scope="session")
def check(law_stores):
    """Check each answer as a repair of those before it, and return what is found of the last."""

    @cache
    def basis(law, question, day):
        return find_basis(law_stores(law), question, day and date.fromisoformat(day))

    def checked(law, *answers, day=None, question=None):
        question, found = question or QUESTIONS[law], []
        for answer in answers:
            found.append(check_answer(law_stores(law), answer, question, basis(law, question, day), found))
        return found[-1]

    return checked
