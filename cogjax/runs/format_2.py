"""The migration from format 2, whose word models shared one pair of files with their baselines."""

from pathlib import Path

from cogjax.estimators.base import ENCODER
from cogjax.estimators.ridge.model import WordCosts, subsets, variant_name
from cogjax.files.atomic import read_json
from cogjax.files.tensors import read_tensors
from cogjax.inputs.named import facts_of


def is_its_model(folder: Path) -> bool:
    return "designs" in read_json(folder / "model.json")


def word_costs(folder: Path) -> dict[str, WordCosts]:
    stored, tensors = read_json(folder / "model.json"), read_tensors(folder / "weights.safetensors")[0]
    models = {}
    for design, inputs in stored["designs"].items():
        rows, all_facts = [stored["inputs"].index(name) for name in inputs], list(subsets(facts_of(inputs)))
        renamed = {name: values for name, values in tensors.items() if name.startswith("speeds/")}
        for facts in all_facts:
            old, new = variant_name(design, facts), variant_name("slopes", facts)
            renamed[f"{new}/inputs"] = tensors[f"{old}/inputs"][rows]
            renamed[f"{new}/states"] = tensors[f"{old}/states"]
            for corpus in stored["departures"]:
                renamed[f"{new}/corpus/{corpus}"] = tensors[f"{old}/departure/{corpus}"][rows]
        penalties = stored["penalties"] if design == ENCODER else {}
        changes = {
            "inputs": inputs,
            "facts": all_facts,
            "corpora": stored["departures"],
            "penalties": penalties,
        }
        models[design] = WordCosts.of(stored | changes, renamed)
    return models
