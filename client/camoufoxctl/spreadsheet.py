"""`camoufoxctl read --format csv`: the largest table or list among a page's records."""

import csv
import re
import sys
from argparse import Namespace
from collections import defaultdict
from typing import Any

from camoufox_client.prose import counted
from camoufox_client.wire import Error
from camoufoxctl.terminal import UsageError, read_whole, report

Record = dict[str, Any]

_NUMBER = re.compile(r"[-+][$€£]?[\d.,' ]*\d(?:[eE][-+]?\d+)? ?[%$€£]?|-+")
# With the full-width signs, which some spreadsheets take for the plain ones.
_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]")
# Many spreadsheets also start a cell at a semicolon or a tab.
_INNER_CELL = re.compile(r"(?<=[;\t])[^;\s][^;\t]*")
_NAMED_COLUMNS = 4


def print_csv(params: dict[str, Any], arguments: Namespace) -> int:
    if arguments.json:
        raise UsageError("--json cannot go with --format csv; use --format records")
    page = read_whole(params | {"format": "records"})
    if page.error:
        return report(page, arguments)
    groups: defaultdict[str, list[Record]] = defaultdict(list)
    for record in page.records:
        if record["@from"].startswith(("table", "list")):
            groups[record["@from"]].append(record)
    if not groups:
        advice = "`--format records` gives what it declares, and `--format markdown` its text."
        page.error = Error("extraction_empty", f"Found no rows of a table or list. {advice}")
        return report(page, arguments)
    largest = max(groups, key=lambda name: _size(groups[name]))
    _write(groups[largest])
    lines = [f"Note: {note}" for note in page.notes]
    if page.next_page:
        lines.append(f"Next page: {page.next_page}")
    if len(groups) > 1:
        lines.append(
            f"Printed {_summary(groups.pop(largest))}. `--target` takes the others' names:"
        )
        lines += [f"  {_summary(records)}" for records in groups.values()]
    sys.stderr.write("".join(f"{line}\n" for line in lines))
    return 0


def _size(records: list[Record]) -> int:
    """Its cells. A card counts as two, however many parts were told apart in it."""
    is_table = records[0]["@from"].startswith("table")
    return len(records) * (len(_columns(records)) if is_table else 2)


def _columns(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record if key[0] != "@"))


def _summary(records: list[Record]) -> str:
    columns = ", ".join(name[:30] for name in _columns(records)[:_NAMED_COLUMNS])
    return f"'{records[0]['@from']}' ({counted(len(records), 'row')}: {columns})"


def _write(records: list[Record]) -> None:
    columns = _columns(records)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as output:
        writer = csv.writer(output)
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(record.get(key, "")) for key in columns] for record in records)


def _as_text(cell: str) -> str:
    return _INNER_CELL.sub(lambda part: _guarded(part[0]), _guarded(cell))


def _guarded(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
