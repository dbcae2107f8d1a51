"""Build a graph from a typed formula. The text is parsed, never run."""

from __future__ import annotations

import ast
import keyword
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from autograd import functions
from autograd.engine import Op, Value, absolute, add, as_value, divide, multiply, power, subtract

MAX_LENGTH = 500
CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(functions, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "softplus")},
    **{name: getattr(functions, name) for name in ("relu", "leaky_relu", "maximum", "minimum")},
    **{op.name: op for op in functions.MORE},
    "asin": functions.arcsin, "acos": functions.arccos, "atan": functions.arctan,
    "ln": functions.log, "abs": absolute, "max": functions.maximum, "min": functions.minimum,
}  # fmt: skip
_OPERATORS = {ast.Add: add, ast.Sub: subtract, ast.Mult: multiply, ast.Div: divide, ast.Pow: power}
_IDENTITY = Op("=", lambda x: x, lambda x, out: 1.0)  # a node for the result of "L = x", which has no other operation
_RESULT_NAME = re.compile(r"\s*(\w+'*)\s*(?:\([\w\s,;]*\)\s*)?:?=(?!=)")
_PRODUCT_HINT = "Write every product with *, as in 2*x"


def parse_variables(assignments: Iterable[str]) -> dict[str, Value]:
    """Turn assignments into labelled leaves.

    >>> parse_variables(["w=-3", "x=1/2"])["x"].data
    0.5
    """
    variables = {}
    for assignment in assignments:
        typed, equals, text = assignment.partition("=")
        name = _standard_name(typed)
        if not equals or not name.isidentifier() or not text.strip():
            raise ValueError(f"expected name=number with no spaces, such as x=2, got {assignment[:40]!r}")
        if name in variables:
            raise ValueError(f"{name} is given twice")
        try:
            variables[name] = Value(_evaluate(text, {}).data, label=typed.strip())
        except ValueError:
            raise ValueError(f"{name} needs a finite number, such as 2.5 or 1/3, got {text[:40]!r}") from None
    return variables


def parse_formula(text: str, variables: Mapping[str, Value]) -> Value:
    """The graph of a formula, which may name its result: "L = (w*x - 1)^2", or "f(x) = x^2".

    >>> parse_formula("2*x^2", {"x": Value(3.0)}).data
    18.0
    """
    named = _RESULT_NAME.match(text[:MAX_LENGTH])
    if named and _standard_name(named[1]) in variables:
        raise ValueError(f"{named[1]} names both the result and a variable")
    if named and "(" in named[0] and (named[1] in FUNCTIONS or re.search(r"[(,;]\s*\d", named[0])):
        raise ValueError('the left of = must be a name, as in "f(x) = x^2". Give x its value after the formula: x=3')
    result = _evaluate(text[named.end() :] if named else text, variables)
    if result.op is None:
        result = _IDENTITY(result)
    result.label = named[1] if named else next((name for name in "yfL" if name not in variables), "result")
    return result


def variables_in(text: str) -> list[str]:
    """The names that a formula needs values for, in the order that they come.

    >>> variables_in("L = sin(pi*w) + x₁*w")
    ['w', 'x1']
    """
    named = _RESULT_NAME.match(text[:MAX_LENGTH])
    names = [
        node for node in ast.walk(_syntax_tree(text[named.end() :] if named else text)) if isinstance(node, ast.Name)
    ]
    in_order = [node.id for node in sorted(names, key=lambda node: node.col_offset)]
    return [name for name in dict.fromkeys(in_order) if name not in FUNCTIONS and name not in CONSTANTS]


def _evaluate(text: str, variables: Mapping[str, Value]) -> Value:
    return as_value(_build(_syntax_tree(text), variables))


def _syntax_tree(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the formula has {len(text):,} characters, and the limit is {MAX_LENGTH}")
    source = _in_python_syntax(text)
    if not source:
        raise ValueError("the formula is empty")
    if "#" in source:  # Python would take the rest for a comment
        raise ValueError("cannot read the formula: leave out #")
    if reserved := [word for word in re.findall(r"\w+", source) if keyword.iskeyword(word)]:
        raise ValueError(f"cannot read the formula: {reserved[0]!r} is a reserved word. Choose another name")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except SyntaxError as error:
        hint = _PRODUCT_HINT if re.search(r"\b[\d.]+ ?[^\W\d]|[\w)] \w|\)\w", source) else ""
        if bare := re.search(rf"\b({'|'.join(FUNCTIONS)})\b(?! ?\()", source):
            hint = _brackets_hint(bare[1])
        raise ValueError(f"cannot read the formula: {hint or error.msg.split('.')[0]}") from None


def _brackets_hint(function: str) -> str:
    return f"Put a function's input in brackets, and any power after them, as in {function}(x) or {function}(x)^2"


def _build(node: ast.expr, variables: Mapping[str, Value]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return as_value(number).data
        case ast.Name(id=name) if name in variables or name in CONSTANTS:
            return variables[name] if name in variables else CONSTANTS[name]
        case ast.Name(id=name) if name in FUNCTIONS:
            raise ValueError(f"cannot read the formula. {_brackets_hint(name)}")
        case ast.Name(id=name):
            raise ValueError(f"{name} has no value. Give it one after the formula, as in {name}=1")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_build(operand, variables)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _build(operand, variables)
        case ast.BinOp(ast.Name(id=name) as f, ast.Pow(), ast.Call(ast.Constant(int() as n), inputs, [])) if (
            name in FUNCTIONS and name not in variables
        ):  # sin^2(x)
            return power(_build(ast.Call(f, inputs, []), variables), n)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_build(left, variables), _build(right, variables))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            if len(arguments) == 1 and isinstance(arguments[0], ast.List):  # max([a, b])
                arguments = arguments[0].elts
            if FUNCTIONS[name] in (functions.maximum, functions.minimum) and len(arguments) > 2:
                return FUNCTIONS[name]([_build(argument, variables) for argument in arguments])
            counts = (1, 2) if name == "leaky_relu" else (len(FUNCTIONS[name].partials),)  # type: ignore[attr-defined]
            if len(arguments) not in counts:
                raise ValueError(f"{name} takes {counts[0]} input(s), got {len(arguments)}")
            return FUNCTIONS[name](*[_build(argument, variables) for argument in arguments])
        case ast.Call(func=ast.Name(id=name)) if name not in FUNCTIONS and name not in variables:
            raise ValueError(f"unknown function {name}: choose from {', '.join(FUNCTIONS)}")
        case ast.Call(keywords=[]):
            raise ValueError(f"cannot read {ast.unparse(node)[:40]!r}. {_PRODUCT_HINT}")
    raise ValueError(f"cannot read {ast.unparse(node)[:40]!r}: a formula has numbers, names, + - * / ^ and functions")


# ---- Rewrite a formula from mathematical notation into Python syntax

# Replacing ^ in the text gives it a power's precedence. The rest are what a formula pasted from a slide contains.
_SIGNS = str.maketrans({"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "∣": "|"})
_BRACKETS = str.maketrans("{}", "()")


def _standard_name(typed: str) -> str:
    """The standard form of a name, so that x₁ and x1 are the same variable."""
    return unicodedata.normalize("NFKC", typed.strip())


def _in_python_syntax(typed: str) -> str:
    """A typed formula in Python syntax.

    >>> _in_python_syntax("|x₁ − 1|²")
    'abs(x1 - 1)**(2)'
    """
    text = re.sub(r"[⁺⁻]?[⁰¹²³⁴-⁹ⁿ]+", lambda superscript: f"^({_standard_name(superscript[0])})", typed)
    text = re.sub(r"[₀-₉]+", lambda subscript: _standard_name(subscript[0]), text)
    text = re.sub(r"√\s*([\w.]+)(?![\w.(])", r"sqrt(\1)", text).replace("√(", "sqrt(")
    return _without_bars(" ".join(text.translate(_SIGNS).translate(_BRACKETS).split()))


def _without_bars(text: str) -> str:
    """Replace |x| with abs(x). A bar directly after a term is a closing bar, and any other is an opening bar."""
    result, open_bars = "", []  # for each open bar, how many brackets were open before it
    for character in text:
        if character != "|":
            result += character
            continue
        brackets = result.count("(") - result.count(")")
        if not re.search(r"[\w.)] ?$", result):
            open_bars.append(brackets)
            result += "abs("
        elif open_bars and open_bars.pop() == brackets - 1:
            result += ")"
        else:
            raise ValueError(_UNPAIRED_BARS)
    if open_bars:
        raise ValueError(_UNPAIRED_BARS)
    return result


_UNPAIRED_BARS = "cannot pair up the | bars. Write every product with *, as in 2*|x|, or use abs(x)"
