"""Why an address gave nothing."""

from typing import Literal

Outcome = Literal[
    "forbidden",  # by robots.txt
    "opted_out",  # of AI training or text and data mining
    "private_address",
    "postponed",  # robots.txt could not be read, or the host asked for a long pause
    "failed",  # a fault that may pass
    "unavailable",  # a 4xx answer, or no usable address
    "too_large",
    "unreadable",  # not the kind of content that was expected
]


class FetchError(Exception):
    def __init__(self, outcome: Outcome, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.status = status
