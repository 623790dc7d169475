"""Made-up reports for the tests of importing."""

from pathlib import Path

from cogjax.importing import reports
from cogjax.importing.options import Options

CASES = Path(__file__).with_name("cases")
ABSENT = "~"


def read_report(path, language=None, columns=None, **options):
    """The corpus, and all that the import says."""
    paths = path if isinstance(path, list) else [path]
    corpus, log = reports.read_report(paths, Options(language, columns or {}, **options))
    return corpus, " ".join(log.understood + log.notes)


def area_report(*trials, readers=2, item=None):
    """A Data Viewer report with 200 ms on each area. `|` divides a trial's areas, and ABSENT has no row."""
    lines = [["RECORDING_SESSION_LABEL", "TRIAL_INDEX", "IA_ID", "IA_LABEL", "IA_DWELL_TIME", "item"]]
    lines += [
        [f"r{reader}", str(trial), str(area), label, "200", item]
        for reader in range(readers)
        for trial, labels in enumerate(trials, start=1)
        for area, label in enumerate(labels.split("|"), start=1)
        if label != ABSENT
    ]
    return "".join("\t".join(cells if item else cells[:-1]) + "\n" for cells in lines)


def totals(corpus):
    return dict(corpus.sentences.select("text", "total_duration").rows())
