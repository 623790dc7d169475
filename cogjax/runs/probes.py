"""A folder may hold probes before it holds a run, and they are valid for one encoder only."""

import hashlib

from cogjax.files.atomic import read_json
from cogjax.progress import say
from cogjax.runs.folder import Run

PROBED_MODEL = "probes/model.json"


def discard_other_models_probes(run: Run, checksum: str) -> None:
    """Before a folder without a run goes on with the model of that checksum."""
    table, record = run.path / "probes.csv", run.path / PROBED_MODEL
    if table.exists() and not (record.exists() and read_json(record) == checksum):
        kept = table.replace(
            run.path / "probes" / f"other-model-{hashlib.sha256(table.read_bytes()).hexdigest()[:12]}.csv"
        )
        say(f"{table} was of another model, and has moved to {kept}. `cogjax probe` computes this model's.")
