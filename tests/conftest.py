import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# A shell starts its background jobs with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Each test has its own state, no key, and none of the developer's settings."""
    for name in list(os.environ):
        if name.startswith(("VOUCHGRAPH_", "OPENAI_", "GOOGLE_", "GEMINI_", "AWS_", "LANGSMITH_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("VOUCHGRAPH_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
