"""Importing."""

from parakh.api.access import Access


class Importing(Access):
    pass
