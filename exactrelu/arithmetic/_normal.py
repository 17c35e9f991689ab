"""The standard normal law in ball arithmetic, at the current precision."""

from flint import arb, fmpq


def normal_density(x: arb | fmpq | int) -> arb:
    """Enclose φ(x)."""
    x = arb(x)
    # A product, because the power of a ball around zero is NaN.
    return (-(x * x) / 2).exp() / (2 * arb.pi()).sqrt()


def normal_cdf(x: arb | fmpq | int) -> arb:
    """Enclose Φ(x). The complementary error function keeps the left tail accurate."""
    return (-arb(x) / arb(2).sqrt()).erfc() / 2


def normal_cdf_integral(x: arb | fmpq | int) -> arb:
    """Enclose the integral of Φ from −∞ to x, which is xΦ(x) + φ(x)."""
    return arb(x) * normal_cdf(x) + normal_density(x)
