"""Reads Parquet, which the platform does not: it stands in for an application's records."""

from collections.abc import Iterator
from typing import Any

import pyarrow
import pyarrow.parquet

from celigo_nb.data.readers.source_file import SourceFile

_ROWS_AT_ONCE = 1000
_UNNAMED_INDEX = "__index_level_"


def read(file: SourceFile) -> Iterator[dict[str, Any]]:
    try:
        with file.open() as stream:
            table = pyarrow.parquet.ParquetFile(stream)
            names = [name for name in table.schema_arrow.names if not name.startswith(_UNNAMED_INDEX)]
            for batch in table.iter_batches(_ROWS_AT_ONCE):
                yield from batch.select(names).to_pylist(maps_as_pydicts="strict")
    except pyarrow.ArrowException as error:
        raise file.refusal(f"It is not a readable Parquet file: {error}") from None
