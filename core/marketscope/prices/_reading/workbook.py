"""A script: a workbook on standard input becomes JSON [[sheet, CSV text, hidden], ...].

Its arguments are the most bytes, cells and sheets. On failure it prints the cause and exits with 1.
"""

import csv
import io
import json
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MAX_MEMORY = 2**30


def spell(cell: object) -> object:
    """Fractions get an exponent, which tells them from text in which a point marks thousands."""
    if not isinstance(cell, float):
        return getattr(cell, "value", cell)  # an error such as #DIV/0! has a value
    text = repr(cell)
    return text[:-2] if text.endswith(".0") else text if "e" in text else text + "e0"


def convert(data: bytes, characters: int, cells: int, most: int) -> list[tuple[str, str, bool]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if len(workbook.sheet_names) > most:
        raise CalamineError(f"it has more than the limit of {most} sheets")
    sheets = []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if (cells := cells - (sheet.total_height + 1) * (sheet.total_width + 1)) < 0:
            raise CalamineError("its cells are too many or lie too far apart")
        text = io.StringIO()
        writer = csv.writer(text)
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True):
            if (characters := characters - writer.writerow(map(spell, row))) < 0:
                raise CalamineError("it unpacks to more than the size limit")
        sheets.append((about.name, text.getvalue(), about.visible != SheetVisibleEnum.Visible))
    return sheets


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        print(json.dumps(convert(sys.stdin.buffer.read(), *map(int, sys.argv[1:]))))
    except CalamineError as error:
        print(str(error)[:200], end="")
        sys.exit(1)
