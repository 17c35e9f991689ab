"""Numbers of things, in messages and labels."""


def counted(number: int, noun: str) -> str:
    """Such as "1 piece" or "2,048 pieces"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
