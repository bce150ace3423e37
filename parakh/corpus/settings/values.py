"""Kinds of value that several settings share."""

from typing import Annotated

from pydantic import Field

Name = Annotated[str, Field(pattern=r"^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$", max_length=80)]
"""Safe as a file name."""
LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
Share = Annotated[float, Field(ge=0, le=1)]
