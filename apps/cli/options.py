"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .completion import table, words

METHODS = table("tools.retrieval.locate", "METHODS")
LAWS = words("ua", "kr", "us")

Json = Annotated[bool, Option("--json", description="Print one JSON object.")]
Issue = Annotated[
    str | None,
    Argument(metavar="ISSUE", description="A file, - for standard input, or a GitHub or GitLab URL."),
]
Message = Annotated[str | None, Option("-m", "--message", description="The issue's text, inline.")]
Repo = Annotated[Path, Option(description="The project's folder.")]
Data = Annotated[Path, Option(description="The folder that holds the benchmark's data.")]

Model = Annotated[
    str | None,
    Option(
        metavar="PROVIDER:NAME",
        description="google_genai:, bedrock_converse:, openai: or local:, then the model's name.",
        rich_help_panel="Model",
    ),
]
Thinking = Annotated[
    str | None,
    Option(
        metavar="low|medium|high",
        description="How deeply.",
        autocompletion=words("low", "medium", "high"),
        rich_help_panel="Model",
    ),
]
MaxTokens = Annotated[int | None, Option(description="Cap on tokens, in and out.", rich_help_panel="Model")]
ModelTimeout = Annotated[
    float | None, Option(description="Seconds to wait for a reply.", rich_help_panel="Model")
]
MaxCost = Annotated[float | None, Option(description="Cap in US dollars.", rich_help_panel="Model")]
PriceIn = Annotated[
    float | None, Option(description="Dollars per million input tokens.", rich_help_panel="Model")
]
PriceOut = Annotated[
    float | None, Option(description="Dollars per million output tokens.", rich_help_panel="Model")
]

Sandbox = Annotated[
    str | None,
    Option(
        description="The sandbox's back end.",
        autocompletion=table("sandbox.backends", "BACKENDS"),
        rich_help_panel="Running",
    ),
]
Python = Annotated[
    str | None, Option(metavar="PATH", description="The project's interpreter.", rich_help_panel="Running")
]
Repro = Annotated[
    Path | None,
    Option(
        description="A script or pytest file that fails while the bug is there.", rich_help_panel="Running"
    ),
]
Test = Annotated[
    str | None,
    Option(metavar="CMD", description="The command that runs the tests.", rich_help_panel="Running"),
]
Setup = Annotated[
    str | None,
    Option(
        metavar="CMD", description="Runs in the sandbox first, to start a service.", rich_help_panel="Running"
    ),
]
TestTimeout = Annotated[
    float | None, Option(description="Seconds for one run of the tests.", rich_help_panel="Running")
]
Checker = Annotated[
    str | None,
    Option(
        description="The type checker.",
        autocompletion=table("tools.typecheck.check", "CHECKERS"),
        rich_help_panel="Running",
    ),
]
Rounds = Annotated[int | None, Option(description="At most this many repairs.", rich_help_panel="Running")]

Candidates = Annotated[int | None, Option("-n", "--candidates", description="At most this many candidates.")]
Strategy = Annotated[str | None, Option(metavar="explore|oneshot", description="How candidates are written.")]
Jobs = Annotated[int | None, Option("-j", "--jobs", ge=1, le=4096, description="How many at once.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", description="Run on a Ray cluster: HOST:PORT, or auto.")
]
Apply = Annotated[bool, Option("--apply", description="Write the patch, if it is verified.")]
InputStrategy = Annotated[
    str | None,
    Option(
        description="default, sketch, direct, fuzz or examples.",
        autocompletion=table("tools.voting.inputs", "STRATEGIES"),
    ),
]
Rule = Annotated[
    str | None,
    Option(
        description="default, semanticvote, first-valid, majority, weighted, mbr-exec or ast.",
        autocompletion=table("tools.voting.rules", "RULES"),
    ),
]
Retriever = Annotated[
    str | None,
    Option(description="How files are found: default, bm25, history or patchrecall.", autocompletion=METHODS),
]
