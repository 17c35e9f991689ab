"""Time the certification, writing and exact evaluation of circuits, against their targets."""

import time
from fractions import Fraction

from exactrelu.constructions import circuits

BUILD_SECONDS, EVALUATE_SECONDS = 20, 2
BUILDS = (
    circuits.normal_cdf,
    circuits.normal_quantile,
    circuits.uniform_to_normal,
    circuits.box_muller,
)


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def report(task, nodes, seconds, target=None):
    verdict = "" if target is None else f"{target:>6}  {'met' if seconds <= target else 'MISSED'}"
    print(f"{task:<50}{nodes:>17,}{seconds:>9.2f}  {verdict}")


def main():
    print(f"{'task':<50}{'nodes':>17}{'seconds':>9}  target")
    for build in BUILDS:
        for method in ("paper", "clenshaw"):
            for eps in ("1e-6", "1e-12"):
                built, seconds = timed(build, eps, method)
                task = f"certify {build.__name__}, {method}, {eps}"
                report(task, built.nodes, seconds, BUILD_SECONDS)

    built = circuits.uniform_to_normal("1e-6")
    network, seconds = timed(built.network)
    report("write uniform_to_normal, clenshaw, 1e-6", built.nodes, seconds)
    # On a ramp the search leaves its short midpoints, and every later number is long.
    on_ramp = built.parts["cdf"](0)[0] + built.parameters["ramp_width"] * Fraction(2, 3) ** 40
    for name, point in (("at 3/10", Fraction(3, 10)), ("on its first ramp", on_ramp)):
        _, seconds = timed(network, point)
        report(f"evaluate it {name}", built.nodes, seconds, EVALUATE_SECONDS)


if __name__ == "__main__":
    main()
