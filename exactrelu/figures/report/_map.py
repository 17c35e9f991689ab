"""The layout of the map of which statement rests on which."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple, TypeAlias

import networkx

from exactrelu.checking import StatementResult

_BOX_WIDTH, _BOX_HEIGHT = 128, 44
_COLUMN, _ROW = 192, 58
_MOVES_PER_BOX = 1000

_Places: TypeAlias = dict[str, tuple[int, int]]


class Map(NamedTuple):
    """The top left corner of each statement's box, and each arrow as an SVG path."""

    corners: _Places
    arrows: list[str]
    width: int
    height: int
    box: tuple[int, int] = (_BOX_WIDTH, _BOX_HEIGHT)


def lay_out(results: Sequence[StatementResult]) -> Map:
    """Put each statement to the right of those it rests on, and unrelated groups apart."""
    graph = networkx.DiGraph()
    graph.add_nodes_from(result.id for result in results)
    edges = [(basis, each.id) for each in results for basis in each.rests_on if basis in graph]
    graph.add_edges_from(edges)
    columns = list(networkx.topological_generations(graph))
    corners: _Places = {}
    for group in networkx.weakly_connected_components(graph):
        start = {
            name: (column, row)
            for column, names in enumerate(columns)
            for row, name in enumerate(sorted(group.intersection(names)))
        }
        places = _untangled(start, [edge for edge in edges if edge[0] in group])
        rows = sorted({row for _, row in places.values()})
        top = max((y + _ROW for _, y in corners.values()), default=0)
        corners |= {n: (c * _COLUMN, top + rows.index(r) * _ROW) for n, (c, r) in places.items()}
    return Map(
        {name: corners[name] for name in graph},
        [_arrow(corners[basis], corners[user]) for basis, user in edges],
        max((x for x, _ in corners.values()), default=0) + _BOX_WIDTH,
        max((y for _, y in corners.values()), default=0) + _BOX_HEIGHT,
    )


def _untangled(places: _Places, edges: Sequence[tuple[str, str]]) -> _Places:
    """Anneal the boxes' columns and rows, from a fixed seed, within the grid that they start on."""
    random, names = Random(0), list(places)
    columns, rows = (max(side) + 1 for side in zip(*places.values(), strict=True))
    cost, moves = _tangle(places, edges), _MOVES_PER_BOX * len(names)
    for left in range(moves, 0, -1):
        name, place = random.choice(names), (random.randrange(columns), random.randrange(rows + 3))
        trial = {n: places[name] if at == place else at for n, at in places.items()} | {name: place}
        if all(trial[a][0] < trial[b][0] for a, b in edges):
            found = _tangle(trial, edges)
            if found <= cost + random.expovariate(moves / left / 15):
                places, cost = trial, found
    return places


def _tangle(places: _Places, edges: Sequence[tuple[str, str]]) -> int:
    """Penalise hidden, crossing and long arrows. Each keeps its tail's row until its last gap."""
    taken, cost = set(places.values()), 0
    spans = []
    for basis, user in edges:
        (first, row), (last, end) = places[basis], places[user]
        cost += (row - end) ** 2 + 2 * (last - first)
        cost += 50 * sum((column, row) in taken for column in range(first + 1, last))
        spans += [(gap, row, end if gap == last - 1 else row) for gap in range(first, last)]
    crossed = (g == h and (a - c) * (b - d) < 0 for (g, a, b), (h, c, d) in combinations(spans, 2))
    return cost + 20 * sum(crossed)


def _arrow(tail: tuple[int, int], head: tuple[int, int]) -> str:
    start, end = tail[1] + _BOX_HEIGHT // 2, head[1] + _BOX_HEIGHT // 2
    turn, tip = head[0] - (_COLUMN - _BOX_WIDTH), head[0] - 9
    middle = (turn + tip) // 2
    return f"M{tail[0] + _BOX_WIDTH} {start}H{turn}C{middle} {start} {middle} {end} {tip} {end}h1"
