import html
from xml.etree import ElementTree

import pytest
import sympy
from sympy import Derivative, Eq, Integral, Rational, Sum, log

from exactrelu.checking import Phi, find, phi, statement_ids
from exactrelu.figures.report._typeset import typeset

SPELLED = {
    **{"−": "-", "·": "*", "\u2062": "*", "⌊": "floor(", "⌈": "ceiling(", "⌋": ")", "⌉": ")"},
    **{"δ": "delta", "ε": "eps", "ζ": "zeta", "η": "eta", "ρ": "rho", "ω": "omega", "ℓ": "ell"},
    **{"Λ": "Lambda", "φ": "phi", "Φ": "Phi", "Γ": "gamma", "π": "pi"},
}
SHAPES = {"mfrac": "(({})/({}))", "msup": "{}**({})", "msub": "{}_{}", "msqrt": "sqrt({})"}
x, y, n = sympy.symbols("x y n")


def aloud(element):
    """Read MathML as a person would: only what is drawn groups anything."""
    parts = [aloud(child) for child in element]
    if element.get("linethickness") == "0":
        return "binomial({}, {})".format(*parts)
    if parts[:1] == ["|"]:
        return f"Abs({parts[1]})"
    if element.tag in SHAPES:
        return SHAPES[element.tag].format(*parts)
    return "".join(parts) or SPELLED.get(element.text, element.text or "")


def sides(relation):
    markup = str(typeset(relation)).replace("&InvisibleTimes;", html.unescape("&InvisibleTimes;"))
    left, right = map(aloud, ElementTree.fromstring(f"<both>{markup}</both>"))
    return left, right[0], right[1:]


def assert_reads_back(relation):
    left, sign, right = sides(relation)
    assert sign == {"<=": "≤", ">=": "≥", "==": "="}.get(relation.rel_op, relation.rel_op)
    symbols = sorted(relation.free_symbols, key=str)
    names = {"e": sympy.E, "phi": phi, "Phi": Phi} | {each.name: each for each in symbols}
    point = {each: sympy.prime(i + 3) for i, each in enumerate(symbols)}
    for text, side in zip((left, right), relation.args, strict=True):
        read = sympy.parse_expr(text, dict(names))
        if read != side:
            expected = complex(side.subs(point))
            assert complex(read.subs(point)) == pytest.approx(expected, rel=1e-12, abs=0), text


@pytest.mark.parametrize("name", statement_ids())
def test_each_claim_reads_back_as_the_formula_that_is_checked(name):
    relations = set()
    for reading in find(name).readings:
        relations |= set(reading.relations.values())
        relations |= {Eq(*pair, evaluate=False) for pair in reading.where.items()}
    plain = [relation for relation in relations if not relation.has(Integral, Sum, Derivative)]
    assert plain
    for relation in plain:
        assert_reads_back(relation)


@pytest.mark.parametrize(
    "side",
    [
        *(3 * 2**n, (-1) ** n, Rational(2, 3) ** n, (x**y) ** n, (x * y) ** n, 10**6 * x),
        *(sympy.Integer(10**6) ** n, -x - y, -(x + 1) * y, -1 / (x + y), x / (2 * y**3), -x / 3),
        *(log(x) ** 2, 1 / sympy.sqrt(x), x ** Rational(-2, 3), sympy.Integer(0), Rational(-1, 2)),
    ],
    ids=str,
)
def test_awkward_expressions_keep_their_brackets(side):
    assert_reads_back(sympy.Lt(side, y, evaluate=False))


@pytest.mark.parametrize(
    ("side", "read"),
    [
        (Derivative(x - log(x), x), "((d)/(dx))(x-ln(x))"),
        (Derivative(log(x), x, 2), "((d**(2))/(dx**(2)))(ln(x))"),
        (Integral(x + y, (x, 0, n)), "∫0n(x+y)dx"),
        (Sum(x + y, (x, 1, n)), "∑x=1n(x+y)"),
    ],
)
def test_an_operator_brackets_what_it_applies_to(side, read):
    assert sides(Eq(side, y, evaluate=False))[0] == read
