"""The one error that users are meant to read."""


class ParakhError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""
