"""The settings of what comes in."""

from pydantic import Field

from parakh.corpus.datafiles import Strict
from parakh.corpus.plugins import CodeName
from parakh.corpus.settings.values import Name


class CrawlSettings(Strict):
    contact: str = Field("", pattern=r"^[ -~]*$")
    """An address or URL at which site owners can reach the curator. It is sent in the User-Agent."""
    timeout: float = Field(30, gt=0)
    retries: int = Field(3, ge=0)
    backoff: float = Field(1, ge=0)
    """Seconds before the first retry; each further one waits twice as long."""
    max_wait: float = Field(120, ge=0)
    """A host that asks for a longer pause is left until a later crawl."""
    revisit_days: float = Field(14, ge=0)
    """Fact-checks published this recently are fetched again, for corrections."""
    max_page_mb: float = Field(10, gt=0)
    max_picture_mb: float = Field(20, gt=0)
    max_listing_mb: float = Field(50, gt=0)
    pictures_per_item: int = Field(8, ge=0)


class ImportSettings(Strict):
    max_unpacked_gb: float = Field(20, gt=0)
    max_workbook_gb: float = Field(2, gt=0)
    """The memory in which a workbook must fit."""
    formats: dict[Name, CodeName] = {}
    """The user's own formats: for each name, a function from a path to rows."""
