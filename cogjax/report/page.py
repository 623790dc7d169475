"""`cogjax report`: one self-contained page, with its figures and tables also as files."""

import base64
import shlex
from pathlib import Path
from typing import Any

import matplotlib
import polars as pl
from matplotlib.figure import Figure

from cogjax.corpora.naming import is_simulated
from cogjax.corpora.registry import PUBLIC
from cogjax.files.atomic import atomic_path, write_text
from cogjax.files.writing import write_table
from cogjax.report.contents import Item, Shading, sections
from cogjax.report.drawing import STYLE, mark_as_simulated
from cogjax.report.labels import label
from cogjax.report.results import Results, SentenceStudy
from cogjax.report.shading import render
from cogjax.report.summary import findings
from cogjax.runs.folder import Run
from cogjax_schemas.names import DEFAULT_RUN


def write_report(run: str | Path = DEFAULT_RUN) -> Path:
    """Write RUN/report.html, RUN/figures and RUN/tables. Returns the page's path."""
    folder = Run(run)
    results = Results(folder)
    study = SentenceStudy.of(results)
    names = dict.fromkeys([*(scored.corpus.name for scored in results.corpora), *results.settings.corpora])
    simulated = [label(name) for name in names if is_simulated(name)]
    with folder.writing(), matplotlib.rc_context(STYLE):
        parts = sections(results, study)
        page = render(
            "report.html",
            title=_title(results),
            settings=results.settings,
            manifest=folder.manifest(),
            has_paper=results.has_paper,
            has_paper_scaling="paper" in results.scores["scaling"],
            credits=[PUBLIC[name] for name in names if name in PUBLIC],
            run=shlex.quote(str(run)),
            simulated=simulated,
            findings=list(findings(results, study)),
            missing=dict.fromkeys(item.command for part in parts for item in part.items if item.is_missing),
            sections=[
                (title, [_publish(item, folder.path, simulated=bool(simulated)) for item in items])
                for title, items in parts
            ],
        )
        write_text(folder.path / "report.html", page)
    return folder.path / "report.html"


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
