"""The API reference: `sphinx-build docs/api build/api`."""

import re

from marketscope import __version__
from marketscope.fields import Field

project, release = "Marketscope", __version__
extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
html_theme, templates_path, exclude_patterns = "furo", ["_templates"], ["_templates"]
default_role = "code"
autodoc_typehints, autodoc_member_order = "none", "bysource"
autodoc_default_options = {"show-inheritance": True}
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"


def _keep_bars(app, what, name, obj, options, lines):
    """|r| is a size here, and no substitution."""
    for number, line in enumerate(lines):
        if not re.match(r"\s*(>>>|\.\.\.|\w+\()", line):
            lines[number] = line.replace("|", r"\|")


def _skip_plumbing(app, what, name, obj, skip, options):
    """Fields stand under Parameters already, and those of a tuple under Attributes."""
    return (
        skip
        or isinstance(obj, Field)
        or (obj.__doc__ or "").startswith(("For the simulation", "Alias for field"))
    )


def setup(app):
    app.connect("autodoc-process-docstring", _keep_bars)
    app.connect("autodoc-skip-member", _skip_plumbing)
