"""A run's report: one self-contained page, with its figures and tables also as files."""

import base64
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from cogjax.corpora.naming import is_simulated
from cogjax.corpora.registry import PUBLIC
from cogjax.files.atomic import atomic_path, write_text
from cogjax.files.writing import write_table
from cogjax.report import summary
from cogjax.report.contents import Item, corpus_items
from cogjax.report.corpus_tables import Shading
from cogjax.report.drawing import mark_as_simulated
from cogjax.report.labels import label
from cogjax.report.results import Results
from cogjax.report.shading import render


def write_report_page(
    results: Results, further: Mapping[str, list[Item]], findings: Sequence[str], notes: Sequence[str]
) -> Path:
    """Each corpus's section, and then the `further` ones, whose `findings` and `notes` join the opening.

    Call it under `drawing.STYLE`, and while holding the run for writing.
    """
    run = results.run
    names = dict.fromkeys([*(scored.corpus.name for scored in results.corpora), *results.settings.corpora])
    simulated = [label(name) for name in names if is_simulated(name)]
    sections = []
    for title, items in [*((own.title, corpus_items(own)) for own in results.corpora), *further.items()]:
        if shown := [item for item in items if item.command or not item.is_missing]:
            sections.append((title, [_publish(item, run.path, simulated=bool(simulated)) for item in shown]))
    page = render(
        "report.html",
        title=_title(results),
        settings=results.settings,
        manifest=run.manifest(),
        notes=notes,
        credits=[PUBLIC[name] for name in names if name in PUBLIC],
        run=shlex.quote(str(run.path)),
        simulated=simulated,
        findings=[*summary.findings(results), *findings],
        missing=dict.fromkeys(item["command"] for _, items in sections for item in items if item["missing"]),
        sections=sections,
    )
    write_text(run.path / "report.html", page)
    return run.path / "report.html"


def _title(results: Results) -> str:
    settings = results.settings
    if not settings.folds:
        return f"The {settings.recipe.name} model on {', '.join(scored.title for scored in results.corpora)}"
    return f"The {settings.recipe.name} recipe, trained on {', '.join(map(label, settings.corpora))}"


def _publish(item: Item, folder: Path, *, simulated: bool) -> dict[str, Any]:
    """Write the item's files, and return what the template needs."""
    content, image, tables, shaded = item.content, None, [], []
    if isinstance(content, Figure):
        if simulated:
            mark_as_simulated(content)
        for kind in ("png", "pdf"):
            with atomic_path(folder / "figures" / f"{item.name}.{kind}") as partial:
                content.savefig(partial, format=kind)
            content.set_layout_engine("none")  # the first format has settled the layout
        image = base64.b64encode((folder / "figures" / f"{item.name}.png").read_bytes()).decode()
    elif isinstance(content, Shading):
        shaded = content.languages
    elif isinstance(content, pl.DataFrame):
        tables = [("", content)]
        write_table(folder / "tables" / f"{item.name}.csv", content)
    elif content:
        tables = content
        titled = [table.select(pl.lit(title).alias("Table"), pl.all()) for title, table in content]
        write_table(folder / "tables" / f"{item.name}.csv", pl.concat(titled, how="diagonal"))
    return item._asdict() | {"image": image, "tables": tables, "shaded": shaded, "missing": item.is_missing}
