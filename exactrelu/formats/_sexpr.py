"""The bracketed expressions that VNN-LIB inherits from SMT-LIB."""

import re
import reprlib
from collections.abc import Iterator

from exactrelu.errors import InputError

from ._text import NESTING, nesting_error

# A name takes the subscripts that follow it, as in X[0, 1] or float32 [28, 28].
_TOKEN = re.compile(
    r"""(?P<newline>\r\n?|\n) | (?P<comment>;[^\r\n]*) | (?P<open>\() | (?P<close>\))
      | (?P<word>"[^"\r\n]*" | [^\s();\[]+ (?:[ \t]*\[[^\[\]\r\n]*\])? | \[)""",
    re.VERBOSE,
)


class Expression(list["Expression | str"]):
    """The words and expressions between two brackets, with the line where it opens."""

    line: int

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"


def parse_expressions(text: str) -> Iterator[Expression]:
    """Yield each outermost expression.

    Examples
    --------
    >>> list(parse_expressions("(assert (<= X[0, 1] 2)) ; a comment"))
    [['assert', ['<=', 'X[0,1]', '2']]]
    """
    unclosed: list[Expression] = []
    line = 1
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case "newline":
                line += 1
            case "open":
                if len(unclosed) == NESTING:
                    raise nesting_error()
                unclosed.append(Expression())
                unclosed[-1].line = line
            case "close" | "word" if not unclosed:
                raise InputError(
                    f"line {line}: {reprlib.repr(token[0])} stands outside any brackets; "
                    "a comment starts with a semicolon"
                )
            case "word":
                unclosed[-1].append("".join(token[0].split()))
            case "close":
                expression = unclosed.pop()
                if unclosed:
                    unclosed[-1].append(expression)
                else:
                    yield expression
    if unclosed:
        raise InputError(f"line {unclosed[0].line}: the bracket opened here is never closed")
