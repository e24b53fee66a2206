"""Shows the settings behind a function's `**keywords` to `help`, to editors and to type checkers.

A type checker cannot join two lists of parameters, but it knows the constructor of a dataclass. So a
dataclass inherits the settings and adds the function's own parameters, and the function takes its signature.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar, get_args, get_origin

import docstring_parser

_P = ParamSpec("_P")
_Result = TypeVar("_Result")


def signature_of(call: Callable[_P, Any]) -> Callable[[Callable[..., _Result]], Callable[_P, _Result]]:
    """A decorator that shows the fields of the dataclass `call` as a function's parameters.

    The function itself does not change, and `call` is never called.
    """
    return lambda function: _show_fields(function, call)


def method_signature_of(
    call: Callable[_P, Any],
) -> Callable[[Callable[..., _Result]], Callable[Concatenate[Any, _P], _Result]]:
    """`signature_of`, for a method."""
    return lambda method: _show_fields(method, call)


def _show_fields(function: Any, call: Any) -> Any:
    """Put the fields in the place of `**keywords`, and their docstrings after the function's `Args`."""
    signature, fields = inspect.signature(function), inspect.signature(call).parameters
    *own, _ = signature.parameters.values()
    added = [_plain(field) for name, field in fields.items() if name not in signature.parameters]
    function.__signature__ = signature.replace(parameters=own + added)
    helps = {name: text for kind in reversed(call.__mro__) for name, text in _field_helps(kind).items()}
    lines = [f"    {field.name}: {helps.get(field.name, '')}" for field in added]
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *lines])
    return function


def _plain(field: inspect.Parameter) -> inspect.Parameter:
    """The field without the range in its annotation."""
    kind = field.annotation
    return field.replace(annotation=get_args(kind)[0]) if get_origin(kind) is Annotated else field


@functools.cache
def _field_helps(kind: type) -> dict[str, str]:
    fields = docstring_parser.parse_from_object(kind).params if kind is not object else []
    return {field.arg_name: " ".join((field.description or "").split()) for field in fields}
