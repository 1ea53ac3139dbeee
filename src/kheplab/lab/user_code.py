"""A user's own controller or fitness, from a Python file: `my.py:step` or `my.py:Wanderer`."""

import ast
import importlib.util
import inspect
import re
import sys
from annotationlib import Format
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from kheplab.checks import shown, suggestion
from kheplab.control.controller import Controller
from kheplab.defaults import USER_MODULE
from kheplab.errors import InputError
from kheplab.formats.files import as_path, file_error, read_bytes, read_text
from kheplab.i18n import _

REFERENCE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)


def load_user_controller(path_name: str, name: str | None) -> Controller:
    """Runs the file afresh, so that each robot has variables of its own."""
    found = _found_in(path_name, name := name or "step")
    if inspect.isclass(found) and not _takes(found):
        raise file_error(path_name, _("{name}() must need no arguments.", name=name))
    controller: Any = found() if inspect.isclass(found) else found
    step: Any = controller if callable(controller) else getattr(controller, "step", None)
    if not (callable(step) and _takes(step, "readings")):
        if inspect.isclass(found):
            raise file_error(path_name, _("{name} needs a method step(self, readings).", name=name))
        message = _("{name} must take one argument, which has .proximity and .light.", name=name)
        raise file_error(path_name, message)
    return cast(Controller, controller if callable(controller) else _Stepping(controller))


class UserFitness:
    """The function that "my.py:fitness" names. A pickled copy carries its source along."""

    def __init__(self, reference: str) -> None:
        if not (parts := REFERENCE.fullmatch(reference)):
            raise InputError(
                _("fitness is named like my.py:fitness, not {value}.", value=shown(reference))
            )
        self._path, self._name = parts[1], parts[2] or "fitness"
        self._function = _found_in(self._path, self._name)
        self._text, self._imported = read_text(self._path), _neighbours(as_path(self._path))
        if not _takes(self._function, "scores"):
            raise file_error(
                self._path, _("{name} must take one argument, the scores.", name=self._name)
            )

    @property
    def source(self) -> tuple[str, ...]:
        return self._name, self._text, *self._imported

    def __call__(self, scores: Any) -> Any:
        return self._function(scores)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_function"}

    @cached_property
    def _function(self) -> Any:
        """Of a copy. It is made in a call, so that an error in it comes back from a cluster."""
        name = USER_MODULE + Path(self._path).stem
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = self._path
        exec(compile(self._text, self._path, "exec"), vars(module))
        return getattr(module, self._name)


def _neighbours(path: Path) -> list[str]:
    """The text of each file beside it that it imports, directly or not."""
    paths = [path]
    for one in paths:  # it grows
        for node in ast.walk(ast.parse(read_bytes(one))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            others = (path.parent / f"{name.replace('.', '/')}.py" for name in names)
            paths += (other for other in others if other.is_file() and other not in paths)
    return [read_bytes(one).decode("latin-1") for one in paths[1:]]


def _found_in(path_name: str, name: str) -> Any:
    path = as_path(path_name).resolve()
    spec = importlib.util.spec_from_file_location(USER_MODULE + path.stem, path)
    if not (path.is_file() and spec and spec.loader):
        raise file_error(path_name, _("there is no such file."))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:  # as when Python runs it, it may import its neighbours
        sys.path.append(str(path.parent))
    spec.loader.exec_module(module)
    if not callable(found := getattr(module, name, None)):
        own = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == spec.name
        ]
        message = _("there is no function or class {name}.", name=name)
        raise file_error(
            path_name, f"{message} {suggestion(name, own, list_all=bool(own))}".strip()
        )
    return found


def use_hook(controller: Controller, name: str, argument: object) -> object:
    """Call a hook that the user has asked for by name."""
    if not callable(hook := getattr(controller, name, None)):
        raise InputError(_("This controller has no method {name}.", name=name))
    return hook(argument)


def _takes(function: Any, *arguments: object) -> bool:
    try:
        # As text, since an annotation may name what is imported only for a type checker.
        inspect.signature(function, annotation_format=Format.STRING).bind(*arguments)
    except TypeError:
        return False
    except ValueError:  # compiled code may not say
        pass
    return True


class _Stepping:
    """Makes a controller of an object with a `step` method, and passes on its hooks."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __call__(self, readings: Any) -> Any:
        return self._inner.step(readings)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)
