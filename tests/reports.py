"""Made-up reports for the tests of importing."""

from pathlib import Path

from cogjax.corpora.importing import reports
from cogjax.corpora.importing.options import Options

CASES = Path(__file__).with_name("cases")


def read_report(path, language=None, columns=None, **options):
    """The corpus, and all that the import says."""
    paths = path if isinstance(path, list) else [path]
    corpus, log = reports.read_report(paths, Options(language, columns or {}, **options))
    return corpus, " ".join(log.understood + log.notes)
