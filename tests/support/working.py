"""Work for a worker process, which imports it from here."""

import signal
import subprocess

from vouchgraph.core.errors import CheckerError


def refuse(message, report):
    raise CheckerError(message, session="s")


def stubborn(report):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as child:
        report(str(child.pid))
