"""What alignment refused, as data and in words."""

from pydantic import BaseModel


class Refusal(BaseModel):
    """A run of one source's rows that is not parallel to English."""

    source: str
    check: str  # as `trust` names it
    split: str
    first: str  # the id of the first row
    row: int | None  # its place in the file, from 1
    count: int
    message: str
