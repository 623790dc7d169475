"""`cogjax report`: one self-contained page, with its figures and tables also as files."""

import base64
import shlex
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import polars as pl
from matplotlib.figure import Figure

from cogjax.files.atomic import atomic_path, write_text
from cogjax.files.writing import write_table
from cogjax.report.contents import Item, sections
from cogjax.report.drawing import STYLE
from cogjax.report.labels import label
from cogjax.report.results import Results
from cogjax.report.summary import findings, shaded_words
from cogjax.runs.folder import Run
from cogjax_schemas.names import DEFAULT_RUN, SIMULATED


def write_report(run: str | Path = DEFAULT_RUN) -> Path:
    """Write RUN/report.html, RUN/figures and RUN/tables. Returns the page's path."""
    folder = Run(run)
    results = Results(folder)
    simulated = [label(corpus.name) for corpus in results.corpora if corpus.name.startswith(SIMULATED)]
    with folder.writing(), matplotlib.rc_context(STYLE):
        parts = {
            title: [_publish(item, folder.path, bool(simulated)) for item in items]
            for title, items in sections(results).items()
        }
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("cogjax.report", ""),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        page = environment.get_template("page.html").render(
            settings=results.settings,
            manifest=folder.manifest(),
            corpus=label(results.own.name) + " and MECO" * results.settings.recipe.with_meco,
            public={corpus.name for corpus in results.corpora},
            run=shlex.quote(str(run)),
            simulated=simulated,
            findings=list(findings(results)),
            missing=list(
                dict.fromkeys(
                    part["command"] for section in parts.values() for part in section if part["missing"]
                )
            ),
            shaded=shaded_words(results),
            measure=label(results.lead).lower(),
            sections=parts,
        )
        write_text(folder.path / "report.html", page)
    return folder.path / "report.html"


def _publish(item: Item, folder: Path, simulated: bool) -> dict[str, Any]:
    """Write the item's files, and return what the template needs."""
    content, image, tables = item.content, None, []
    if isinstance(content, Figure):
        if simulated:
            content.text(
                0.995, 0.005, "Simulated data", ha="right", va="bottom", color="#D55E00", weight="bold"
            )
        for kind in ("png", "pdf"):
            with atomic_path(folder / "figures" / f"{item.name}.{kind}") as partial:
                content.savefig(partial, format=kind)
            content.set_layout_engine("none")  # the first format has settled the layout
        image = base64.b64encode((folder / "figures" / f"{item.name}.png").read_bytes()).decode()
    elif isinstance(content, pl.DataFrame):
        tables = [("", content)]
        write_table(folder / "tables" / f"{item.name}.csv", content)
    elif content:
        tables = content
        titled = [table.select(pl.lit(title).alias("Table"), pl.all()) for title, table in content]
        write_table(folder / "tables" / f"{item.name}.csv", pl.concat(titled, how="diagonal"))
    return item._asdict() | {"image": image, "tables": tables, "missing": not image and not tables}
