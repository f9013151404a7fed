import re
from pathlib import Path

import pytest

from vouchgraph.sandbox import seccomp
from vouchgraph.sandbox.warden import kernel


def test_every_rule_names_a_known_call():
    assert (seccomp._ALWAYS | seccomp._WITHOUT_NAMESPACES | seccomp._SIGNALS).keys() <= kernel._NUMBERS.keys()


@pytest.mark.parametrize(("column", "header"), [(0, "x86_64*/asm/unistd_64.h"), (1, "asm-generic/unistd.h")])
def test_numbers_match_the_kernel_headers(column, header):
    files = list(Path("/usr/include").glob(header))
    if not files:
        pytest.skip("the kernel's headers are not installed")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", files[0].read_text()))
    defined.setdefault("fchmodat2", "452")
    ours = {name: pair[column] for name, pair in kernel._NUMBERS.items()}
    assert ours == {name: int(defined[name]) if name in defined else None for name in ours}
