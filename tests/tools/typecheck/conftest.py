import os
import shutil

import pytest

from support.projects import write
from vouchgraph.core.settings import Settings
from vouchgraph.tools.repo.project import open_project


@pytest.fixture
def project(tmp_path):
    def make(files, **settings):
        return open_project(write(tmp_path / "project", files), Settings(**settings))

    return make


@pytest.fixture
def tsc():
    if not shutil.which("tsc") and os.environ.get("CI") != "true":
        pytest.skip("tsc is not on PATH")
