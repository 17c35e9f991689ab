"""From a network and a domain to the problem that the splitter solves."""

from flint import fmpz

from exactrelu.domains import Box, Polytope, Space
from exactrelu.network import Network

from ._cells import Cell, list_cells
from ._chart import Chart, first_chart
from ._exact import dot
from ._search import Problem


def pose(network: Network, domain: Box | Polytope | Space) -> Problem:
    """Chart the domain, and keep the layers up to the last that can split it."""
    chart = first_chart(domain, network.layers[0].affine)
    while chart.slacks and (slack := _violated_slack(chart)) is not None:
        chart = chart.restricted(chart.slacks[slack])
    last = max((k for k, layer in enumerate(network.layers) if layer.switching), default=0)
    return Problem(chart, network.layers[: last + 1])


def whole_domain(chart: Chart) -> Cell:
    """The cell that is left once every slack that crosses the chart has cut it."""
    return next(list_cells(Problem(chart, ())))


def _violated_slack(chart: Chart) -> int | None:
    """A slack that is nowhere positive on that cell, and so can only be zero on the domain."""
    inside = [sum(column, fmpz(0)) for column in zip(*whole_domain(chart).corners, strict=True)]
    first = chart.inputs + chart.walls
    slacks = range(len(chart.slacks))
    return next((k for k in slacks if dot(chart.forms.row(first + k), inside) < 0), None)
