"""The error that is shown without a traceback."""


class UserError(ValueError):
    """A fault in the settings or the data. The message names the cause and the remedy."""
