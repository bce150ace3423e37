"""The errors that users are meant to read."""


class ParakhError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class ModelUnavailableError(ParakhError):
    """A model or program that a step needs cannot be had. The step leaves its items pending, and the others go on."""
