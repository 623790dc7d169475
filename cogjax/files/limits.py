"""How much input cogjax accepts. Each limit is far above real use, and passing it is refused at once."""

from pathlib import Path

from cogjax_schemas.errors import CogjaxError

MAX_FILE_BYTES = 4 * 10**9
MAX_PACKED_FILE_BYTES = 10**9  # workbooks and R files, which are unpacked whole in memory
MAX_WORKBOOK_CELLS = 100_000_000
MAX_ROWS = 20_000_000
MAX_LINE_CHARACTERS = 1_000_000


def check_file(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    if not path.is_file():
        raise CogjaxError(
            f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}."
        )
    if (size := path.stat().st_size) > limit:
        raise CogjaxError(f"{path} has {size / 1e9:.1f} GB, and the limit is {limit / 1e9:.0f} GB. Split it.")


def check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise CogjaxError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")
