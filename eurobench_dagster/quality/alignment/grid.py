"""Lays a source's texts beside English's: a row for each English item, and a column for each field."""

from dataclasses import dataclass
from functools import lru_cache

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


@dataclass(frozen=True)
class Side:
    texts: pl.DataFrame  # a column for each field; "" where there is no text
    sizes: Ints
    words: Words  # `text` counts the cells row by row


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
    rows = english.select(ITEM).join(rows.with_row_index("row"), on=ITEM, how="left", maintain_order="left")
    width = english.select(pl.col("choices").list.len().max()).item()
    theirs, ours = _fields(english, width), _fields(rows, width)
    english_sizes, letters = _sizes(theirs), _sizes(ours)
    listed = rows["offered"].fill_null(False).to_numpy()
    present = listed & letters.any(axis=1)
    in_file = rows["row"].arg_sort(nulls_last=True).head(rows["row"].count()).to_numpy().astype(np.int64)
    wanted = listed & english["fault"].is_null().to_numpy()
    read = listed if listed.sum() <= _MOST_ROWS else wanted
    # Both sides are read up to the same share of their length.
    limits = np.array([_READ.get(name, _READ_OF_OPTION) for name in theirs.columns])
    heads = letters * np.minimum(english_sizes, limits) // np.maximum(english_sizes, 1) * read[:, None]
    # A script with a character for each syllable is short in letters, but not its numbers: bytes compare better.
    dense = 10 * letters[present].sum() < 7 * english_sizes[present].sum()
    sizes = _sizes(ours, in_bytes=True) if dense else letters
    first_use = pl.when(pl.col("passage") != "").then(pl.col("index").min().over("passage")).otherwise("index")
    fixed = fixed_fields(english)
    return Grid(
        items=rows.select(*ITEM, "line"),
        english=Side(theirs, english_sizes, _english_words(_joined(theirs, np.minimum(english_sizes, limits)))),
        ours=Side(ours, _scaled(sizes, english_sizes), words_of(_joined(ours, heads))),
        listed=listed,
        present=present,
        orders=[np.arange(rows.height)] + ([] if (np.diff(in_file) == 1).all() else [in_file]),
        wanted=wanted,
        read=read,
        key=english["answer"].to_numpy() if width else np.full(english.height, -1),
        key_differs=(rows["answer"] != english["answer"]).fill_null(False).to_numpy(),
        unit=theirs.with_row_index().select(first_use).to_series().to_numpy().astype(np.int64),
        fixed=np.array([name in fixed for name in theirs.columns]),
    )


_english_words = lru_cache(2)(words_of)  # every language of a benchmark asks for the same


def _fields(rows: pl.DataFrame, width: int) -> pl.DataFrame:
    options = {LETTERS[place]: pl.col("choices").list.get(place, null_on_oob=True) for place in range(width)}
    return rows.select("passage", "question", **options).fill_null("")


def _sizes(texts: pl.DataFrame, in_bytes: bool = False) -> Ints:
    return texts.select(pl.all().str.len_bytes() if in_bytes else pl.all().str.len_chars()).to_numpy().astype(np.int64)


def _joined(texts: pl.DataFrame, read: Ints) -> str:
    heads = [
        pl.col(name).str.slice(0, pl.Series(read[:, column])).str.replace_all("\0", " ", literal=True)
        for column, name in enumerate(texts.columns)
    ]
    return str(texts.select(pl.concat_str(*heads, pl.lit(""), separator="\0").str.join("")).item())


def _scaled(sizes: Ints, english: Ints) -> Ints:
    """By the ratio of totals, which is right even if every row is in the wrong place."""
    both = (sizes > 0) & (english > 0)
    ours, theirs = (int(np.minimum(side[both], 4000).sum()) + 1 for side in (sizes, english))
    return -(-sizes * theirs // ours)
