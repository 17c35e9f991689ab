"""The relations that were checked, as MathML that browsers draw without a script or a font.

SymPy's own MathML drops the brackets under a derivative, and rearranges negative powers until a
bound no longer looks like the paper's.
"""

from functools import cache
from html import escape

import sympy
from markupsafe import Markup
from sympy.printing.printer import Printer

from exactrelu.checking import Formula, find

SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "<": "<", ">": ">"}

_NAMES = {
    **{"delta": "δ", "eps": "ε", "zeta": "ζ", "eta": "η", "rho": "ρ", "omega": "ω", "ell": "ℓ"},
    **{"Lambda": "Λ", "phi": "φ", "Phi": "Φ", "gamma": "Γ", "log": "ln", "pi": "π"},
}
_FENCES = {sympy.floor: "⌊⌋", sympy.ceiling: "⌈⌉", sympy.Abs: "||"}
_TIMES = '<mo lspace="0.06em" rspace="0.06em">&InvisibleTimes;</mo>'
_D = '<mi mathvariant="normal">d</mi>'


def mathml(formula: Formula, statement_id: str) -> Markup:
    """Typeset the relation that a result's formula was written from."""
    return typeset(_relations(statement_id)[formula.latex])


def typeset(relation: sympy.Rel) -> Markup:
    """Each side as its own element, so that a long relation can break before its sign."""
    left, right = map(_Printer().doprint, relation.args)
    sign = f'<mo form="infix">{escape(SIGNS[relation.rel_op])}</mo>'
    return Markup("".join(f'<math displaystyle="true">{s}</math>' for s in (left, sign + right)))


@cache
def _relations(statement_id: str) -> dict[str, sympy.Rel]:
    found: list[sympy.Rel] = []
    for reading in find(statement_id).readings:
        found += reading.relations.values()
        found += (sympy.Eq(*pair, evaluate=False) for pair in reading.where.items())
    return {sympy.latex(relation): relation for relation in found}


def _tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def _name(text: str) -> str:
    return _tag("mn" if text.isdigit() else "mi", escape(_NAMES.get(text, text)))


def _fenced(inside: str, fences: str = "()") -> str:
    return _tag("mrow", _tag("mo", fences[0]), inside, _tag("mo", fences[1]))


class _Printer(Printer):  # type: ignore[misc]  # SymPy has no type annotations.
    """Each method returns one element."""

    def emptyPrinter(self, expr: sympy.Expr) -> str:
        """Fall back on SymPy's text, which is plain but right."""
        return _fenced(_tag("mtext", escape(str(expr))))

    def _print_Symbol(self, expr: sympy.Expr) -> str:
        name, _, index = str(expr).partition("_")
        return _tag("msub", _name(name), _name(index)) if index else _name(name)

    _print_Pi = _print_Symbol

    def _print_Exp1(self, expr: sympy.Expr) -> str:
        return _name("e")

    def _print_Rational(self, expr: sympy.Rational) -> str:
        if expr < 0 or not expr.is_Integer:
            return self._print_Mul(expr)
        digits = str(expr)
        if len(digits) > 5 and digits.rstrip("0") == "1":
            return _tag("msup", _name("10"), _name(str(len(digits) - 1)))
        return _name(digits)

    def _print_Add(self, expr: sympy.Add) -> str:
        terms = expr.as_ordered_terms()
        # N − dL reads better than −dL + N.
        lead = next((term for term in terms if not _is_negated(term)), terms[0])
        terms.remove(lead)
        rest = (
            _tag("mo", "−") + self._operand(-term, sympy.Add)
            if _is_negated(term)
            else _tag("mo", "+") + self._print(term)
            for term in terms
        )
        return _tag("mrow", self._print(lead), *rest)

    def _print_Mul(self, expr: sympy.Expr) -> str:
        scale, rest = expr.as_coeff_Mul(rational=True)
        above, below = [sympy.Integer(abs(scale.p))], [sympy.Integer(scale.q)]
        for factor in rest.as_ordered_factors():
            if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                below.append(factor.base**-factor.exp)
            else:
                above.append(factor)
        above, below = ([f for f in side if f != 1] for side in (above, below))
        if below:
            body = _tag("mfrac", self._product(above, bare=True), self._product(below, bare=True))
        else:
            body = self._product(above, bare=False)
        return _tag("mrow", _tag("mo", "−"), body) if scale < 0 else body

    def _print_Pow(self, expr: sympy.Pow) -> str:
        base, exponent = expr.args
        if exponent.is_Rational and exponent < 0:
            return self._print_Mul(expr)
        if exponent == sympy.S.Half:
            return _tag("msqrt", self._print(base))
        raised = self._print(base)
        if base.func not in _FENCES and not raised.startswith(("<mi>", "<mn>", "<msub>")):
            raised = _fenced(raised)
        return _tag("msup", raised, self._print(exponent))

    def _print_exp(self, expr: sympy.exp) -> str:
        return _tag("msup", _name("e"), self._print(expr.exp))

    def _print_binomial(self, expr: sympy.binomial) -> str:
        return _fenced(f'<mfrac linethickness="0">{"".join(map(self._print, expr.args))}</mfrac>')

    def _print_Function(self, expr: sympy.Function) -> str:
        arguments = _tag("mo", ",").join(map(self._print, expr.args))
        if expr.func in _FENCES:
            return _fenced(arguments, _FENCES[expr.func])
        return _tag("mrow", _name(expr.func.__name__), _fenced(arguments))

    _print_gamma = _print_Function

    def _print_Integral(self, expr: sympy.Integral) -> str:
        body = self._operand(expr.function, sympy.Add)
        for x, low, high in (map(self._print, limits) for limits in expr.limits):
            sign = _tag("msubsup", _tag("mo", "∫"), low, high)
            body = _tag("mrow", sign, body, '<mspace width="0.2em"></mspace>', _D, x)
        return body

    def _print_Sum(self, expr: sympy.Sum) -> str:
        body = self._operand(expr.function, sympy.Add)
        for i, low, high in (map(self._print, limits) for limits in expr.limits):
            start = _tag("mrow", i, _tag("mo", "="), low)
            body = _tag("mrow", _tag("munderover", _tag("mo", "∑"), start, high), body)
        return body

    def _print_Derivative(self, expr: sympy.Derivative) -> str:
        body = _fenced(self._print(expr.expr))
        for x, order in expr.variable_count:
            top = _D if order == 1 else _tag("msup", _D, self._print(order))
            body = _tag("mrow", _tag("mfrac", top, _tag("mrow", _D, self._print(x**order))), body)
        return body

    def _operand(self, expr: sympy.Expr, *loose: type) -> str:
        text: str = self._print(expr)
        return _fenced(text) if isinstance(expr, loose) else text

    def _product(self, factors: list[sympy.Expr], *, bare: bool) -> str:
        """Factors side by side. A fraction bar makes brackets round a lone one needless."""
        if bare and len(factors) <= 1:
            return self._operand(factors[0]) if factors else _name("1")
        loose = (sympy.Add, sympy.Sum, sympy.Derivative)
        first, *rest = (self._operand(factor, *loose) for factor in factors or [sympy.S.One])
        # 3·2ⁿ must not read as 32ⁿ.
        joined = ((_tag("mo", "·") if f.startswith("<msup><mn>") else _TIMES) + f for f in rest)
        return _tag("mrow", first, *joined)


def _is_negated(term: sympy.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
