"""Activation regions by the Parma Polyhedra Library and Python's integers, sharing no code with
the product. A layer is (weights, biases, units), with units spelled "r", "s" and "i"."""

from fractions import Fraction
from math import lcm

import numpy as np
import ppl


def _integers(rows):
    rows = [[Fraction(float(a) if isinstance(a, np.floating) else a) for a in r] for r in rows]
    scale = lcm(*(a.denominator for row in rows for a in row))
    return np.array(
        [[int(a.numerator) * (scale // int(a.denominator)) for a in r] for r in rows], object
    ), scale


def _expression(form):
    return ppl.Linear_Expression(list(form[:-1]), form[-1])


def polyhedron(inputs, inequalities=()):
    """The set on which normal · x <= offset for each (normal, offset)."""
    cell = ppl.C_Polyhedron(inputs, "universe")
    for normal, offset in inequalities:
        form, _ = _integers([[*(-Fraction(a) for a in normal), offset]])
        cell.add_constraint(_expression(form[0]) >= 0)
    return cell


def box(bounds):
    axes = np.eye(len(bounds), dtype=int)
    upper = [(axis.tolist(), high) for axis, (_, high) in zip(axes, bounds, strict=True)]
    lower = [((-a).tolist(), -Fraction(low)) for a, (low, _) in zip(axes, bounds, strict=True)]
    return polyhedron(len(bounds), upper + lower)


def generated(vertices, rays):
    cell = ppl.C_Polyhedron(len(vertices[0]), "empty")
    for vertex in vertices:
        form, scale = _integers([[*vertex, 0]])
        cell.add_generator(ppl.point(_expression(form[0]), scale))
    for ray in rays:
        cell.add_generator(ppl.ray(_expression(_integers([[*ray, 0]])[0][0])))
    return cell


def _sides(cell, form):
    expression = _expression(form)
    included = ppl.Poly_Con_Relation.is_included()
    if cell.relation_with(expression <= 0).implies(included):
        return [(cell, 0)]
    if cell.relation_with(expression >= 0).implies(included):
        return [(cell, 1)]
    off, on = ppl.C_Polyhedron(cell), ppl.C_Polyhedron(cell)
    off.add_constraint(expression <= 0)
    on.add_constraint(expression >= 0)
    return [(off, 0), (on, 1)]


def regions(layers, domain):
    """Yield (pattern, polyhedron, forms), where forms[-1][-1] is the output forms' denominator."""
    matrices = []
    for weights, biases, _ in layers:
        rows = [[*row, bias] for row, bias in zip(weights, biases, strict=True)]
        matrices.append(_integers([*rows, [0] * len(weights[0]) + [1]])[0])
    start = np.eye(domain.space_dimension() + 1, dtype=int).astype(object)
    stack = [((), domain, start)]
    while stack:
        pattern, cell, values = stack.pop()
        forms, units = matrices[len(pattern)] @ values, layers[len(pattern)][2]
        if len(pattern) == len(layers) - 1:
            yield pattern, cell, forms
            continue
        parts = [(cell, ())]
        for form, unit in zip(forms, units, strict=False):
            if unit != "i":
                parts = [(c, (*bits, b)) for part, bits in parts for c, b in _sides(part, form)]
        switching = [i for i, unit in enumerate(units) if unit != "i"]
        for part, bits in parts:
            outputs = forms.copy()
            for i, bit in zip(switching, bits, strict=True):
                outputs[i] = bit * (forms[-1] if units[i] == "s" else forms[i])
            stack.append(((*pattern, bits), part, outputs))
