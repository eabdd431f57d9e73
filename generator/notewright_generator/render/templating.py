"""Filling the templates. They hold the layout; the views that they are given hold the rest."""

from __future__ import annotations

import jinja2

from notewright_generator.render import text

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("notewright_generator"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.globals["notice"] = text.NOTICE
_ENVIRONMENT.filters.update(
    python=text.python,
    docstring=text.docstring,
    yaml=text.yaml,
    line=text.line,
    code=text.code,
    cell=text.cell,
)


def fill(template: str, **views: object) -> str:
    """The text of `templates/<template>.jinja` for these views."""
    return _ENVIRONMENT.get_template(f"{template}.jinja").render(views)
