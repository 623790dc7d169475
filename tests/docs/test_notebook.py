"""The notebook runs on the sample, and runs again after a disconnect without training anew."""

from pathlib import Path

import nbclient
import nbformat
import pytest


def execute(folder):
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks/cogjax.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(folder), timeout=600)
    return str([cell.get("outputs") for cell in notebook.cells])


@pytest.mark.slow
def test_the_notebook(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("COGJAX_NOTEBOOK_MODEL", str(tiny))
    first = execute(tmp_path)
    assert "gazebo" in first and "standard_error" in first and "Fold 0" in first and "Simulated data" in first
    (tmp_path / "cogjax-runs/simulated/fold-1/fold.json").unlink()
    second = execute(tmp_path)
    assert "Fold 0" not in second and "Fold 1" in second
