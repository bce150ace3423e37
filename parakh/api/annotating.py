"""Annotating."""

from parakh.api.access import Access


class Annotating(Access):
    pass
