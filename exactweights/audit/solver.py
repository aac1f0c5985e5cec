"""The function under audit: how a worker process gets it, and how a test file would."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from exactweights.audit.adapters import ADAPTERS, Adapter
from exactweights.audit.terms import Terms
from exactweights.errors import InputError, quote, require, suggestion

Function = Callable[[Any], Any]


@dataclass(frozen=True)
class Solver:
    name: str
    load: Callable[[], Function]  # runs in the worker, so a user's imports never run here
    source: Callable[[Path], str]  # code that defines solve(M), for a file in the given folder

    @staticmethod
    def of(given: str | Function, terms: Terms) -> "Solver":
        """From a function, an adapter's name, "file.py:function" or "module:function"."""
        if callable(given):
            name = getattr(given, "__qualname__", type(given).__name__)
            return Solver(name, lambda: given, partial(_function_source, given))
        if isinstance(given, str) and given.lower() in ADAPTERS:
            return _adapter(given.lower(), terms)
        home, _, name = str(given).rpartition(":")
        if not home or not all(map(str.isidentifier, name.split("."))):
            raise InputError(
                f"{quote(given)} is not file.py:function or module:function, and no ready solver; "
                + suggestion(str(given), list(ADAPTERS))
            )
        if all(map(str.isidentifier, home.split("."))) and not home.endswith(".py"):
            return Solver(
                given,
                partial(_from_module, given, Path.cwd()),
                lambda _: _module_source(home, name),
            )
        path = Path(home)
        if path.suffix != ".py" or not os.path.isfile(path):
            raise InputError(f"there is no Python file {quote(home)}; check the path")
        root, module = _importable(path.resolve())
        load = (
            partial(_from_module, f"{module}:{name}", root)
            if "." in module
            else partial(_from_file, path.resolve(), name)
        )
        return Solver(given, load, partial(_file_source, root, module, name))


def _importable(path: Path) -> tuple[Path, str]:
    """The folder to import a file from, and its name there, with any packages that hold it."""
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    return root, ".".join(path.with_suffix("").relative_to(root).parts)


def _adapter(name: str, terms: Terms) -> Solver:
    adapter = ADAPTERS[name]
    for module in adapter.modules:
        require(module, adapter.extra)
    if adapter.bounds == "none" and terms.bounded:
        raise InputError(f"{name} takes no bounds; leave them out, or choose another solver")
    if adapter.bounds == "lower" and not np.isfinite(terms.lower).all():
        raise InputError(f"{name} needs lower bounds; give --nonnegative or --lower")
    return Solver(name, partial(_from_adapter, adapter, terms), lambda _: _quoted(adapter))


def _from_adapter(adapter: Adapter, terms: Terms) -> Function:
    for module in adapter.modules:
        pkgutil.resolve_name(module)  # an import must not count against the first case
    return lambda M: adapter.function(
        M, np.full(len(M), terms.lower), np.full(len(M), terms.upper), *adapter.options
    )


def _from_module(name: str, root: Path) -> Any:
    sys.path.insert(0, str(root))
    return pkgutil.resolve_name(name)


def _from_file(path: Path, name: str) -> Any:
    sys.path.insert(0, str(path.parent))
    spec = spec_from_file_location(path.stem, path)
    assert spec is not None
    assert spec.loader is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return attrgetter(name)(module)


def _quoted(adapter: Adapter) -> str:
    arguments = ", ".join(["M", "LOWER.copy()", "UPPER.copy()", *map(repr, adapter.options)])
    return (
        f"from typing import Any\n\n\n{inspect.getsource(adapter.function)}\n\n"
        f"def solve(M):\n    return {adapter.function.__name__}({arguments})"
    )


def _module_source(module: str, name: str) -> str:
    return f"import {module}\n\nsolve = {module}.{name}"


def _file_source(root: Path, module: str, name: str, folder: Path) -> str:
    place = Path(os.path.relpath(root, folder.resolve())).as_posix()
    return (
        "import sys\nfrom importlib import import_module\nfrom pathlib import Path\n\n"
        f"sys.path.insert(0, str(Path(__file__).resolve().parent / {place!r}))\n"
        f"solve = import_module({module!r}).{name}"
    )


def _function_source(function: Function, folder: Path) -> str:
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "")
    # A wrapper or a bound method bears the name of something else.
    named: object = reduce(
        lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules.get(module)
    )
    if module == "__main__" or named is not function:
        raise InputError(
            f"a test file cannot import {quote(function)}; define the function at the top of a "
            'module, or audit it as "file.py:function"'
        )
    return _module_source(module, name)
