"""Prompts are the Jinja files in this folder. A missing variable is an error."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **variables: object) -> str:
    """Fill `template`.jinja. Values are inserted as text, never read as templates."""
    return _templates.get_template(f"{template}.jinja").render(variables).strip()
