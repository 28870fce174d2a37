"""The one reader, and writer, of users' tables. Every cell is text, just as it was typed."""

from kktlab.tables.reading import contents, read_table, table_from
from kktlab.tables.table import Table, is_number
from kktlab.tables.writing import check_table_name, write_table

__all__ = [
    "Table",
    "check_table_name",
    "contents",
    "is_number",
    "read_table",
    "table_from",
    "write_table",
]
