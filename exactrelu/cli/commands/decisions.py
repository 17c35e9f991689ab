"""``exactrelu decisions``."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import exactrelu as er
from exactrelu.cli import _options as options
from exactrelu.cli._answers import number, point, print_answers, print_documents
from exactrelu.cli._output import note, print_table

if TYPE_CHECKING:
    from exactrelu.partition.questions import Decisions


class Winner(StrEnum):
    LARGEST = "largest"
    SMALLEST = "smallest"


def decisions(
    net: options.NetworkArgument,
    winner: Annotated[
        Winner, typer.Option(case_sensitive=False, help="Which output wins.")
    ] = Winner.LARGEST,
    box: options.BoxOption = None,
    domain_file: options.DomainOption = None,
    before_trailing: options.BeforeTrailingOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Find each class's exact share of a bounded domain."""
    network = options.load_network(net, before_trailing=before_trailing)
    if network.outputs == 1:
        sign = "positive" if winner is Winner.LARGEST else "negative"
        note(f"note: with one output, class 1 wins where it is {sign}, and zero is a tie")
    domains = options.load_domains(network, box, domain_file)
    found = [er.decision_regions(network, domain, winner=winner.value) for domain in domains]
    # Measuring comes first, so that a refusal is not preceded by half a table.
    documents = [{"winner": winner.value, **_document(one)} for one in found]
    if as_json:
        print_documents(domains, documents)
    else:
        print_answers(f"Decisions by the {winner} output", domains, found, _show)


def _document(found: "Decisions") -> dict[str, object]:
    shares, examples = found.shares, found.examples
    return {
        "shares": shares,
        "examples": [examples.get((i,)) for i, _ in enumerate(shares)],
        "ties": [
            {"classes": classes, "share": share, "example": examples[classes]}
            for classes, share in found.ties.items()
        ],
    }


def _show(found: "Decisions") -> None:
    examples = found.examples
    outcomes = {(i,): share for i, share in enumerate(found.shares)} | found.ties
    rows = [
        (
            "tie of " * (len(classes) > 1) + ", ".join(map(str, classes)),
            number(share),
            point(examples[classes]) if share else "",
        )
        for classes, share in outcomes.items()
    ]
    print_table(("class", "share of the volume", "for example at"), rows)
