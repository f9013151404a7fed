"""The user's variables, for a worker that was not started from the user's shell."""

import os
import re
from dataclasses import dataclass, field

from ...core.home import home
from ...core.settings import Settings

_PROVIDERS = {"openai": ["OPENAI_"], "google_genai": ["GOOGLE_", "GEMINI_"], "bedrock_converse": ["AWS_"]}
# What decides where code and keys go. A node may keep its own credentials, and its own home.
_DESTINATION = re.compile(r"^VOUCHGRAPH_(?!HOME$)|URL|API_BASE|ENDPOINT|DOMAIN|VERTEXAI")


@dataclass(frozen=True)
class Variables:
    prefixes: tuple[str, ...]
    values: dict[str, str] = field(repr=False)

    @classmethod
    def needed(cls, settings: Settings) -> "Variables":
        """Our own, and those of the provider and the sandbox that the batch uses."""
        prefixes = ("VOUCHGRAPH_", *_PROVIDERS.get((settings.model or "").partition(":")[0], []))
        prefixes += ("E2B_",) if (settings.sandbox or "").startswith("e2b") else ()
        prefixes += ("PGPASSWORD",) if os.environ.get("VOUCHGRAPH_DATABASE") else ()
        prefixes += ("OTEL_",) if os.environ.get("VOUCHGRAPH_OTEL_ENDPOINT") else ()
        values = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
        return cls(
            prefixes, values | ({"VOUCHGRAPH_HOME": str(home())} if values.get("VOUCHGRAPH_HOME") else {})
        )

    def adopt(self) -> None:
        """A setting or an endpoint that the user has not named is not the node's to name."""
        for name in list(os.environ):
            if name.startswith(self.prefixes) and _DESTINATION.search(name):
                del os.environ[name]
        os.environ.update(self.values)
