"""Lays a source's texts beside English's: a row for each English item, and a column for each field."""

import threading
from collections import deque
from dataclasses import dataclass

import numpy as np
import polars as pl

from eurobench_dagster.quality.alignment.arrays import Ints, Mask
from eurobench_dagster.quality.alignment.words import Words, words_of
from eurobench_dagster.quality.audit.cells import fixed_fields
from eurobench_dagster.transform.columns import ITEM, LETTERS

PASSAGE, QUESTION, OPTIONS = 0, 1, 2  # columns; the options take all from the third on
FIELDS = {"passage": slice(0, 1), "question": slice(1, 2), "options": slice(2, None)}
_READ = {"passage": 800, "question": 200}  # English characters of a text whose words are read
_READ_OF_OPTION = 160
_MOST_ROWS = 6000  # in a longer file, rows that the benchmark doesn't use count only by their lengths and keys


@dataclass(frozen=True, eq=False)
class Side:
    texts: pl.DataFrame  # a column for each field; "" where there is no text
    sizes: Ints
    words: Words  # `text` counts the cells row by row


class _Reference:
    """What is known of English. Every language of a benchmark brings the same frame, so it is worked out once."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self.rows, self.width = rows, rows.select(pl.col("choices").list.len().max()).item()
        texts = _fields(rows, self.width)
        sizes = _sizes(texts)
        self.heads = np.minimum(sizes, [_READ.get(name, _READ_OF_OPTION) for name in texts.columns])
        self.side = Side(texts, sizes, _words(texts, self.heads))
        first_use = pl.when(pl.col("passage") != "").then(pl.col("index").min().over("passage")).otherwise("index")
        self.unit = texts.with_row_index().select(first_use).to_series().to_numpy().astype(np.int64)
        self.recurs = rows.select(
            pl.len().over(name).alias(name) > 2 for name in ("passage", "question", "choices")
        ).to_numpy()
        self.fixed = np.isin(texts.columns, fixed_fields(rows))

    @staticmethod
    def of(rows: pl.DataFrame) -> "_Reference":
        with _PREPARING:
            if not (found := next((known for known in _RECENT if known.rows is rows), None)):
                _RECENT.append(found := _Reference(rows))
        return found


_RECENT: deque[_Reference] = deque(maxlen=2)
_PREPARING = threading.Lock()


@dataclass(frozen=True)
class Grid:
    items: pl.DataFrame  # `split`, `id`, and the `line` of the source's file, if that is known
    english: Side
    ours: Side  # sizes are scaled to English's, and only rows that are `read` have words
    listed: Mask  # the source has a row for the item that it offers as translated
    present: Mask  # listed, with some text
    wanted: Mask  # listed, and the benchmark uses the item
    read: Mask  # its words are read
    orders: list[Ints]  # the rows in English's order and, if that is another, in the file's
    key: Ints  # the right option's place, or -1
    key_differs: Mask
    unit: Ints  # the first row with the same passage: such rows are no independent evidence
    recurs: Mask  # by row and field: at least two other items have the same English text
    fixed: Mask  # by column: the same in every English row, so it need not be translated

    @property
    def shape(self) -> tuple[int, int]:
        return self.english.texts.shape

    def name(self, row: int) -> str:
        return str(self.items["id"][int(row)])


def lay_out(rows: pl.DataFrame, english: pl.DataFrame) -> Grid:
    """`rows` has each item at most once, in the source's order, with its `line` and whether it is `offered`.

    English rows with a `fault` are not wanted, but they make stretches contiguous.
    """
    reference = _Reference.of(english)
    rows = english.select(ITEM).join(rows.with_row_index("row"), on=ITEM, how="left", maintain_order="left")
    texts, expected = _fields(rows, reference.width), reference.side.sizes
    letters, listed = _sizes(texts), rows["offered"].fill_null(False).to_numpy()
    present, wanted = listed & letters.any(axis=1), listed & english["fault"].is_null().to_numpy()
    read = listed if listed.sum() <= _MOST_ROWS else wanted
    heads = letters * reference.heads // np.maximum(expected, 1) * read[:, None]  # the same share as of English
    # A script with a character for each syllable is short in letters, but not its numbers: bytes compare better.
    dense = 10 * letters[present].sum() < 7 * expected[present].sum()
    sizes = _scaled(_sizes(texts, in_bytes=True) if dense else letters, expected)
    in_file = rows["row"].arg_sort(nulls_last=True).head(rows["row"].count()).to_numpy().astype(np.int64)
    return Grid(
        items=rows.select(*ITEM, "line"),
        english=reference.side,
        ours=Side(texts, sizes, _words(texts, heads)),
        listed=listed,
        present=present,
        wanted=wanted,
        read=read,
        orders=[np.arange(rows.height)] + ([] if (np.diff(in_file) == 1).all() else [in_file]),
        key=english["answer"].to_numpy() if reference.width else np.full(english.height, -1),
        key_differs=(rows["answer"] != english["answer"]).fill_null(False).to_numpy(),
        unit=reference.unit,
        recurs=reference.recurs,
        fixed=reference.fixed,
    )


def _fields(rows: pl.DataFrame, width: int) -> pl.DataFrame:
    options = {LETTERS[place]: pl.col("choices").list.get(place, null_on_oob=True) for place in range(width)}
    return rows.select("passage", "question", **options).fill_null("")


def _sizes(texts: pl.DataFrame, in_bytes: bool = False) -> Ints:
    return texts.select(pl.all().str.len_bytes() if in_bytes else pl.all().str.len_chars()).to_numpy().astype(np.int64)


def _words(texts: pl.DataFrame, heads: Ints) -> Words:
    """Those in the first `heads` characters of each cell."""
    cells = pl.concat(column.str.slice(0, pl.Series(heads[:, place])) for place, column in enumerate(texts))
    row_by_row = np.arange(heads.size).reshape(heads.shape[::-1]).T.ravel()
    return words_of(cells.gather(row_by_row))


def _scaled(sizes: Ints, english: Ints) -> Ints:
    """By the ratio of totals, which is right even if every row is in the wrong place."""
    both = (sizes > 0) & (english > 0)
    ours, theirs = (int(np.minimum(side[both], 4000).sum()) + 1 for side in (sizes, english))
    return -(-sizes * theirs // ours)
