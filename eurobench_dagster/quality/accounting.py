"""For every source, rows read = rows kept + rows dropped."""

from pydantic import BaseModel


class Account(BaseModel):
    """What became of the rows of one source in one language and split."""

    source: str
    split: str
    read: int
    kept: int
    dropped: int  # the two counts below, plus the ledger's lines for this language and source
    outside_sample: int = 0  # not among the items that the labels chose; counted, not listed
    dropped_everywhere: int = 0  # listed once, in a line with no language
    labels: bool = False  # the rows are verdicts on items, not text
