"""``exactrelu count``."""

import exactrelu as er
from exactrelu.cli import _options as options
from exactrelu.cli._output import print_json, print_table, progress, readable, say


def count(
    net: options.NetworkArgument,
    box: options.BoxOption = None,
    domain_file: options.DomainOption = None,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count a network's activation regions exactly."""
    network = options.load_network(net)
    domains = options.load_domains(network, box, domain_file)
    counts = []
    for domain in domains:
        with progress("regions") as advance:
            counts.append(er.count(network, domain, workers=workers, progress=advance))
    total = sum(found.regions for found in counts)

    if as_json:
        parts = [
            {"regions": found.regions, "per_layer": found.per_layer, "domain": str(domain)}
            for found, domain in zip(counts, domains, strict=True)
        ]
        union = {"regions": total, "domain": "a union, summed box by box", "boxes": parts}
        print_json({"counted": "activation regions", **(union if len(parts) > 1 else parts[0])})
        return
    for index, found in enumerate(counts):
        say(f"{_regions(found.regions)} on {options.domain_label(domains, index)}")
        if len(found.per_layer) > 1:
            say()
            layers = enumerate(zip(network.hidden, found.per_layer, strict=True), 1)
            rows = [(number, layer.width, readable(so_far)) for number, (layer, so_far) in layers]
            print_table(("hidden layer", "units", "regions so far"), rows)
        if len(counts) > 1:
            say()
    if len(counts) > 1:
        say(f"{_regions(total)} summed box by box; one that meets two boxes counts twice")


def _regions(number: int) -> str:
    return f"{number:,} activation region" + "s" * (number != 1)
