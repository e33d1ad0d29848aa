"""Writes SBML's mathematics as a formula."""

import math
from collections.abc import Callable
from itertools import pairwise

import libsbml

from ._core import InputError

# Each has its value for no operands.
_CHAINS = {
    libsbml.AST_PLUS: (" + ", "0"),
    libsbml.AST_TIMES: ("*", "1"),
    libsbml.AST_DIVIDE: ("/", "1"),
    libsbml.AST_LOGICAL_AND: (" and ", "1"),
    libsbml.AST_LOGICAL_OR: (" or ", "0"),
}
_COMPARISONS = {"eq": "==", "neq": "!=", "lt": "<", "leq": "<=", "gt": ">", "geq": ">="}
_SAME_NAMES = "abs exp floor sin cos tan sinh cosh tanh arcsin arccos arctan sign"
_PATTERNS = {name: name + "({0})" for name in _SAME_NAMES.split()} | {
    "ceiling": "ceil({0})",
    "ceil": "ceil({0})",
    "ln": "log({0})",
    "log": "(log({1})/log({0}))",
    "root": "({1}^(1/{0}))",
    "power": "({0}^{1})",
    "factorial": "gamma({0} + 1)",
    "arcsinh": "asinh({0})",
    "arccosh": "acosh({0})",
    "arctanh": "atanh({0})",
    "sec": "(1/cos({0}))",
    "csc": "(1/sin({0}))",
    "cot": "(1/tan({0}))",
    "not": "(not {0})",
    "xor": "((not {0}) != (not {1}))",
}
_CONSTANTS = {
    libsbml.AST_CONSTANT_E: math.e,
    libsbml.AST_CONSTANT_PI: math.pi,
    libsbml.AST_CONSTANT_TRUE: 1,
    libsbml.AST_CONSTANT_FALSE: 0,
    libsbml.AST_NAME_AVOGADRO: 6.02214179e23,  # as SBML defines it
}

# An id of the model would hide these.
RESERVED = frozenset(
    f"{_SAME_NAMES} ceil log gamma asinh acosh atanh min max if for in and or not".split()
)


def number(value: float) -> str:
    if math.isinf(value):
        return "(1/0)" if value > 0 else "(-1/0)"
    text = repr(float(value)).removesuffix(".0")
    return f"({text})" if value < 0 else text


def formula_of(node: libsbml.ASTNode, meaning: Callable[[str], str], time: str, place: str) -> str:
    """The result binds as tightly as a name. `meaning` gives the formula of an id."""
    kind = node.getType()
    if kind == libsbml.AST_NAME_TIME:
        return time
    if kind == libsbml.AST_NAME:
        return meaning(node.getName())
    if kind in _CONSTANTS or node.isNumber():
        return number(_CONSTANTS.get(kind, node.getValue()))
    if kind == libsbml.AST_FUNCTION_DELAY:
        raise InputError(f"{place}: delays are not supported")
    children = map(node.getChild, range(node.getNumChildren()))
    parts = [formula_of(child, meaning, time, place) for child in children]
    if kind in _CHAINS:
        sign, empty = _CHAINS[kind]
        return f"({sign.join(parts) or empty})"
    if kind == libsbml.AST_MINUS:
        return f"(-{parts[0]})" if len(parts) == 1 else f"({' - '.join(parts)})"
    if kind == libsbml.AST_FUNCTION_PIECEWISE:
        return _piecewise(parts)
    return _call("power" if kind == libsbml.AST_POWER else node.getName(), parts, place)


def _piecewise(parts: list[str]) -> str:
    text = parts[-1] if len(parts) % 2 == 1 else "(0/0)"
    for value, condition in reversed(list(zip(parts[::2], parts[1::2], strict=False))):
        text = f"if({condition}, {value}, {text})"
    return text


def _call(name: str, parts: list[str], place: str) -> str:
    if name in _COMPARISONS:
        return f"({' and '.join(f'{a} {_COMPARISONS[name]} {b}' for a, b in pairwise(parts))})"
    if name in ("min", "max"):
        return f"{name}({', '.join(parts)})"
    pattern = _PATTERNS.get(name)
    if pattern is None or len(parts) != (2 if "{1}" in pattern else 1):
        raise InputError(f"{place}: {name} with {len(parts)} arguments is not supported")
    return pattern.format(*parts)
