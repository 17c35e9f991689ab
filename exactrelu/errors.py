"""The errors that a user can cause and mend."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the place and the cause."""


class LimitError(InputError):
    """Input or work past a stated limit. The message names the limit and the way out."""
