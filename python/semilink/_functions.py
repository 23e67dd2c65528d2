"""A Python function for each one in the language's table."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from . import _core
from ._convert import is_instance


def _parameter(name: str, default: str | None, keyword_only: bool, variadic: bool) -> inspect.Parameter:
    if variadic:
        return inspect.Parameter(name, inspect.Parameter.VAR_POSITIONAL)
    kind = inspect.Parameter.KEYWORD_ONLY if keyword_only else inspect.Parameter.POSITIONAL_OR_KEYWORD
    if default is None:
        return inspect.Parameter(name, kind)
    return inspect.Parameter(name, kind, default=ast.literal_eval(default))


def _docstring(help_text: str, example: str, result: str) -> str:
    text = re.sub(r"\[([^\]]+)\]\((\w+\.md)[^)]*\)", r"\1 (docs/\2)", textwrap.dedent(help_text))
    return f"{text}\nAn example in the language, and its result as JSON::\n\n    {example}\n    # {result}\n"


def _function(number: int, name: str, signature: inspect.Signature, docstring: str) -> Callable[..., Any]:
    call = _core.call

    def plain_function(*positional: Any, **named: Any) -> Any:
        return call(number, positional, named)

    def graph_function(*positional: Any, **named: Any) -> Any:
        # A keyed array has no key for a node without edges.
        graph: Any = positional[0] if positional else named.get("a")
        if named.get("vertices") is None and is_instance(graph, "networkx", "Graph"):
            named["vertices"] = list(graph)
        return call(number, positional, named)

    function = graph_function if "vertices" in signature.parameters else plain_function
    function.__code__ = function.__code__.replace(co_name=name, co_qualname=name)
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "semilink", docstring
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


FUNCTIONS = {
    name: _function(number, name, inspect.Signature([_parameter(*each) for each in parameters]), _docstring(*texts))
    for number, (name, parameters, *texts) in enumerate(_core.functions())
}
