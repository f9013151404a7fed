import pytest

from vouchgraph.tools.law.extract import extract


@pytest.fixture
def read():
    """Return a function that writes the mentions of a text as "act article; kind[text]; …"."""

    def describe(mention, short):
        if mention.act is None:
            return f"{mention.kind}[{mention.text}]"
        last = f"..{mention.article_to}" if mention.article_to else ""
        return f"{short.get(mention.act, mention.act)} {mention.article}{last}"

    def run(text, law, acts=(), short=None):
        return "; ".join(describe(mention, short or {}) for mention in extract(text, law, acts))

    return run
