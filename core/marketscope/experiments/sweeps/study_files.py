"""Studies in a file of the user's, named as `file.py:study`."""

import inspect
import runpy
import sys
import traceback
from pathlib import Path

import cloudpickle

from marketscope.errors import InputError, unknown_name
from marketscope.experiments.sweeps.fingerprint import is_installed
from marketscope.experiments.sweeps.studies import STUDIES, Study, study_of

_MODULE = "<study>"  # which no worker can import, so that the code itself is sent to them


def find_study(name: str) -> Study:
    """A registered one, or one in a file, by the name of its function or that given to `study`."""
    file, _, wanted = name.rpartition(":")
    if name in STUDIES:
        return STUDIES[name]
    if name.endswith(".py"):
        raise ValueError(f"name the study in that file, as in {name[:200]}:my_study")
    if not file:
        raise ValueError(unknown_name("study", name, STUDIES))
    members = _run(Path(file).expanduser().resolve())
    own = {key: each for key, each in members.items() if inspect.isfunction(each)}
    marked = {each.name: each for each in STUDIES.values() if each.measure in own.values()}
    by_function = {each.measure: each for each in marked.values()}
    if wanted in marked:
        return marked[wanted]
    if wanted in own:
        return by_function.get(own[wanted]) or study_of(own[wanted], wanted, "")
    if known := [*marked, *(key for key in own if own[key].__module__ == _MODULE)]:
        raise ValueError(unknown_name("study", wanted, known))
    raise ValueError(f"{file} defines no function")


def _run(path: Path) -> dict[str, object]:
    """As Python runs a script: it can import its neighbours. Those are sent to workers too."""
    if not path.is_file():
        raise InputError(f"can't open {str(path)[:200]!r}: there is no such file")
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    before = set(sys.modules)
    try:
        members = runpy.run_path(str(path), run_name=_MODULE)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        where = "".join([f", line {f.lineno}" for f in frames if f.filename == str(path)][-1:])
        raise InputError(f"{path.name}{where}: {type(error).__name__}: {error}") from error
    for module in [sys.modules[name] for name in sys.modules.keys() - before]:
        source = getattr(module, "__file__", None)
        if source and Path(source).is_relative_to(path.parent) and not is_installed(module):
            cloudpickle.register_pickle_by_value(module)
    return members
