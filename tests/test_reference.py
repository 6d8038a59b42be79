"""What `help`, Tab and the API reference show of every exported name."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

from marketscope import fragmentation as fr
from marketscope.parameters import Parameters

INDEX = Path(__file__).parents[1] / "docs" / "api" / "index.rst"
MODULES = [
    *map(import_module, re.findall(r"^   (marketscope\S*)$", INDEX.read_text("utf-8"), re.M))
]
EXPORTED = {f"{m.__name__}.{name}": getattr(m, name) for m in MODULES for name in m.__all__}
DOCUMENTED = {name: x for name, x in EXPORTED.items() if inspect.isclass(x) or inspect.isroutine(x)}


def listed(entries):
    return [name for entry in entries for name in entry.name.split(", ")]


def test_the_reference_has_every_module_that_exports_names():
    root = Path(fr.__file__).parents[1]
    exporting = [path for path in root.rglob("*.py") if "__all__" in path.read_text("utf-8")]
    assert {*exporting} <= {Path(module.__file__) for module in MODULES}
    assert len(DOCUMENTED) > 150
    for name in EXPORTED.keys() - DOCUMENTED.keys() - {"marketscope.__version__"}:
        module, _, own = name.rpartition(".")
        assert f"`{own}`" in import_module(module).__doc__, name


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_name_explains_its_arguments_and_its_example_comes_true(name):
    each = DOCUMENTED[name]
    doc = NumpyDocString(inspect.cleandoc(each.__doc__))
    assert all(doc[section] for section in ("Summary", "References", "Examples"))
    if inspect.isroutine(each) or doc["Parameters"]:
        assert {*listed(doc["Parameters"])} == {*inspect.signature(each).parameters}
    if inspect.isroutine(each):
        assert doc["Returns"] or doc["Yields"]
    example = doctest.DocTestParser().get_doctest(each.__doc__, {}, name, None, 0)
    assert any(line.want for line in example.examples)
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0


def test_no_method_hides_the_names_of_its_options():
    """`replace` and `__init__` take the class's own keywords."""
    for kind in filter(inspect.isclass, DOCUMENTED.values()):
        for name, method in inspect.getmembers(kind, inspect.isroutine):
            if (getattr(method, "__module__", "") or "").startswith("marketscope"):
                hidden = [
                    p
                    for p in inspect.signature(method).parameters.values()
                    if p.kind == p.VAR_KEYWORD
                ]
                assert not hidden or name in ("replace", "__init__"), (kind, name)


def test_a_model_shows_the_meaning_and_the_bounds_of_each_keyword():
    doc = {each.name: each for each in NumpyDocString(fr.Model.__doc__)["Parameters"]}
    assert doc["r"].type == "float or sequence of float, default 0.01"
    assert "remember about 1/r rounds" in " ".join(doc["r"].desc)
    assert "From 0.0001 to 1." in " ".join(doc["r"].desc)
    assert inspect.signature(fr.Model).parameters["T"].default == 0.21
    for kind in filter(inspect.isclass, DOCUMENTED.values()):
        if issubclass(kind, Parameters):
            keywords = inspect.signature(kind).parameters
            assert kind(**{name: keywords[name].default for name in kind.fields()}) == kind()
