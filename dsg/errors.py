"""The one exception that stands for a user's mistake, and the checks for a wrong argument or a missing package."""

import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cache, wraps
from importlib import import_module
from types import ModuleType, NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

from dsg.installs import FULL_ONLY, SLIM_EXTRAS, is_slim

P = ParamSpec("P")
R = TypeVar("R")

FULL_INSTALL = "The full install has it: run `pip install .` in your clone of DSG."

_SCALARS = {bool: "True or False", int: "a whole number", float: "a number", str: "a string"}
_KINDS = _SCALARS | {NoneType: "None", os.PathLike: "a path", Iterable: "a list", Mapping: "a dict", tuple: "a tuple"}
_hints = cache(get_type_hints)


class DSGError(Exception):
    """Bad input or settings. The message names the file, line and value where they are known, and the remedy."""


class NotInstalled(DSGError, ImportError):
    """A package is missing. The message names the install that has it."""


@contextmanager
def naming_the_install() -> Iterator[None]:
    """Turn the failed import of a package that the slim install leaves out into `NotInstalled`."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := (error.name or "").partition(".")[0]) not in FULL_ONLY.values():
            raise
        raise NotInstalled(f"This needs {package}, which is not installed. {FULL_INSTALL}") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which install brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        target = "./slim" if extra in SLIM_EXTRAS and is_slim() else "."
        raise NotInstalled(
            f'{module} is not installed. Run `pip install "{target}[{extra}]"` in your clone of DSG. ({error})'
        ) from error


def checked(*, passes_on: Iterable[str] = ()) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a public function `conform` its arguments to its annotations.

    Where an annotation has no room for None, None stands for the default. `passes_on` names all that its `**` takes.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        named = {name: part for name, part in signature.parameters.items() if part.kind is not part.VAR_KEYWORD}

        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            check_keywords(kwargs, [*(name for name in named if name != "self"), *passes_on], "setting")
            try:
                bound = signature.bind(*args, **kwargs)
            except TypeError as error:
                raise DSGError(f"{function.__name__}(): {error}. Its arguments are {', '.join(named)}.") from None
            for name, value in bound.arguments.items():
                kind = _hints(function).get(name, Any)
                if value is None and NoneType not in get_args(kind) and named[name].default is not signature.empty:
                    bound.arguments[name] = named[name].default
                else:
                    bound.arguments[name] = conform(value, kind, f"`{name}`")
            with naming_the_install():
                return function(*bound.args, **bound.kwargs)

        return call

    return decorate


def check_keywords(given: Iterable[str], known: Iterable[str], noun: str) -> None:
    """Refuse a name that is not among the `known`."""
    known = list(known)
    if unknown := [name for name in given if name not in known]:
        close = "".join(f" Did you mean {name!r}?" for name in get_close_matches(unknown[0], known, 1))
        raise DSGError(f"There is no {noun} {unknown[0]!r}.{close} The {noun}s are {', '.join(known)}.")


def conform(value: Any, kind: Any, name: str) -> Any:
    """`value` as the type `kind`, where its meaning is plain: NumPy's 3 as Python's, one string as a list of it."""
    try:
        return _convert(value, kind)
    except TypeError:
        classes = [get_origin(option) or option for option in _options(kind)]
        wanted = " or ".join(dict.fromkeys(_KINDS.get(each) or f"a `{each.__name__}`" for each in classes))
        raise DSGError(f"{name} cannot be {reprlib.repr(value)}. It must be {wanted}.") from None


def _options(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _convert(value: Any, kind: Any) -> Any:
    if kind is Any or type(value) in _options(kind):
        return value
    for option in _options(kind):
        with suppress(TypeError, msgspec.ValidationError):
            return _convert_to(value, get_origin(option) or option, get_args(option))
    raise TypeError


def _convert_to(value: Any, kind: Any, parts: tuple[Any, ...]) -> Any:
    if kind in _SCALARS:
        value = value.item() if getattr(value, "ndim", None) == 0 else value
        return msgspec.convert(os.fspath(value) if isinstance(value, os.PathLike) else value, kind, strict=False)
    if kind is tuple:
        items = [value] if isinstance(value, str) else list(value)
        kinds = parts[:1] * len(items) if parts[-1] is ... else parts
        if len(items) == len(kinds):
            return tuple(map(_convert, items, kinds))
    elif kind is Iterable:  # It is not read here, since it may be long or endless.
        only_keys = isinstance(value, Mapping) and parts == (str,)
        if (isinstance(value, Iterable) or hasattr(value, "__len__")) and not only_keys:
            return [value] if isinstance(value, str) else value
    elif getattr(kind, "_is_protocol", False) and kind is not os.PathLike:
        if all(hasattr(value, name) for name in vars(kind) if not name.startswith("_")):
            return value
    elif isinstance(value, kind):
        return value
    raise TypeError
