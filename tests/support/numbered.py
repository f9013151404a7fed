"""Any number of small jobs, each known by its number, and a model whose answers depend only on the prompt."""

import json
import re

from support.fixing import BUGGY, ISSUE, KIT, make_project, returning


def task(number):
    text = f'''def shift(x: int) -> int:
    """Add the number {number}.

    >>> shift(1)
    {number + 1}
    >>> shift(5)
    {number + 5}
    """
'''
    return {"id": f"task-{number}", "task": text, "function": "shift"}


def task_file(folder, number):
    (folder / f"task-{number}.py").write_text(task(number)["task"])
    return folder / f"task-{number}.py"


def issue(number):
    return f"{ISSUE}; its number {number}."


def project(root, number):
    """Its content differs from that of any other number, so that no result comes from a cache."""
    return make_project(root, {"calc.py": f"{BUGGY}\n\nEDITION = {number}\n"})


def number_of(request):
    return int(re.search(r"(?:the|its) number (\d+)\.", request.text)[1])


def answer(request):
    """Right, except for the tasks whose number ends in 9."""
    number = number_of(request)
    if "You write those inputs" in request.text:
        return json.dumps({"small": ["0", "2", "-3"], "large": ["1000", "-999"]})
    if "def shift" in request.text:
        body = "x" if number % 10 == 9 else f"x + {number}"
        return f"```python\ndef shift(x: int) -> int:\n    return {body}\n```"
    return KIT if "<probes>" in request.messages[0][1] else returning(f"high  # {number}")


def batch_file(path, rows):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return path


def predictions(path):
    with open(path) as stream:
        return [json.loads(line) for line in stream]
