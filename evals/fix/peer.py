"""mini-swe-agent's own loop, prompts and tool, on our model client and in our sandbox."""

import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml
from langchain_core.messages import convert_to_messages

from ...agents.models import Model
from ...core.errors import UsageError
from ...core.home import home
from ...tools.repo.project import Project
from ...tools.repo.workspace import Workspace

_Message = dict[str, Any]


def mini(module: str = "") -> Any:
    os.environ.update(MSWEA_SILENT_STARTUP="1", MSWEA_GLOBAL_CONFIG_DIR=str(home("evals", "fix")))
    try:
        return import_module(f"minisweagent{module}")
    except ImportError as error:
        raise UsageError(
            "the peer is missing: pip install --no-deps mini-swe-agent==2.4.6 python-dotenv"
        ) from error


def run_peer(issue: str, project: Project, model: Model) -> str:
    """Return the patch that it submits. It edits the project's folder itself."""
    shipped = (mini().package_dir / "config/benchmarks/swebench.yaml").read_text("utf-8")
    config = yaml.safe_load(shipped.replace("/testbed", str(project.root)))
    with tempfile.TemporaryDirectory() as scratch:
        shell = _Shell(Workspace(project, project.root, Path(scratch)), config["environment"])
        agent = mini(".agents.default").DefaultAgent(_Chat(model, config["model"]), shell, **config["agent"])
        return agent.run(issue)["submission"]


class _Part:
    """What mini-swe-agent asks of both its model and its environment."""

    def get_template_vars(self) -> _Message:
        return {}

    def serialize(self) -> _Message:
        return {}


@dataclass
class _Shell(_Part):
    space: Workspace
    config: Mapping[str, Any]

    def execute(self, action: _Message) -> _Message:
        history = Path((self.space.path / ".git/objects/info/alternates").read_text().strip())
        argv = ["bash", "-c", f"exec 2>&1\n{action['command']}"]
        command = self.space.command(argv, self.config["timeout"], env=self.config["env"], readable=[history])
        done = self.space.project.sandbox.run(command)
        problem = "the command timed out" if done.timed_out else ""
        output = {
            "output": done.stdout + done.stderr,
            "returncode": done.exit_code,
            "exception_info": problem,
        }
        mini(".environments.local").LocalEnvironment()._check_finished(output)
        return output


@dataclass
class _Chat(_Part):
    model: Model
    config: Mapping[str, Any]

    def query(self, messages: list[_Message]) -> _Message:
        actions = mini(".models.utils.actions_toolcall")
        sent = [one["reply"] if "reply" in one else one | {"extra": None} for one in messages]
        reply = self.model.ask(str(len(sent)), convert_to_messages(sent), tools=[actions.BASH_TOOL])
        calls = [
            SimpleNamespace(
                id=call.id, function=SimpleNamespace(name=call.name, arguments=json.dumps(call.args))
            )
            for call in reply.tool_calls
        ]
        parsed = actions.parse_toolcall_actions(
            calls, format_error_template=self.config["format_error_template"]
        )
        return {"role": "assistant", "reply": reply.message, "extra": {"actions": parsed}}

    def format_message(self, **message: Any) -> _Message:
        return message

    def format_observation_messages(
        self, message: _Message, outputs: list[_Message], variables: _Message
    ) -> list[_Message]:
        return mini(".models.utils.actions_toolcall").format_toolcall_observation_messages(
            actions=message["extra"]["actions"],
            outputs=outputs,
            observation_template=self.config["observation_template"],
            template_vars=variables,
        )
