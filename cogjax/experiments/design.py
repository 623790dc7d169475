"""Which items are in which conditions, and the effects that compare those conditions."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.experiments.labels import listed, names_in
from cogjax.experiments.lists import Items
from cogjax.progress import say
from cogjax_schemas.errors import CogjaxError

_MOST_GAPS = 5


class Effect(NamedTuple):
    name: str
    baseline: str
    weights: np.ndarray  # of the conditions' means
    meaning: str  # such as "rare minus frequent"


class ItemSet(NamedTuple):
    """Items that come in the same conditions. A design within items has one set."""

    conditions: np.ndarray
    versions: np.ndarray  # (items, conditions) of rows of `Items.versions`


@dataclasses.dataclass(frozen=True)
class Design:
    conditions: list[str]
    baseline: str  # under factors, the condition with the first level of each
    sets: list[ItemSet]
    effects: list[Effect]

    @property
    def weights(self) -> np.ndarray:
        """Shape (effects, conditions)."""
        return np.array([effect.weights for effect in self.effects])

    @property
    def item_count(self) -> int:
        return sum(len(own.versions) for own in self.sets)

    @property
    def condition_of_versions(self) -> np.ndarray:
        conditions = np.empty(sum(own.versions.size for own in self.sets), int)
        for own in self.sets:
            conditions[own.versions] = own.conditions
        return conditions

    def alike(self, labels: pl.Series) -> np.ndarray:
        """For each version, the place within its item of the first version that has the same label."""
        kinds, first = labels.fill_null("").rank("dense").to_numpy(), np.empty(len(labels), int)
        for own in self.sets:
            by_item = kinds[own.versions]
            first[own.versions] = np.argmax(by_item[:, :, None] == by_item[:, None, :], axis=2)
        return first

    def cancels(self, effect: Effect, labels: pl.Series) -> bool:
        """Whether the effect is 0 in every item, for anything that depends only on the versions' labels."""
        first = self.alike(labels)
        return all(
            np.allclose(np.bincount(places, effect.weights[own.conditions]), 0)
            for own in self.sets_in(effect)
            for places in first[own.versions]
        )

    def sets_in(self, effect: Effect) -> list[ItemSet]:
        return [own for own in self.sets if effect.weights[own.conditions].any()]

    def condition_means(self, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """From a value for each version. NaN is left out."""
        weights = np.isfinite(values) * (1.0 if weights is None else weights)
        means = np.empty(len(self.conditions))
        for own in self.sets:
            total = weights[own.versions].sum(axis=0)
            sums = np.nansum((values * weights)[own.versions], axis=0)
            means[own.conditions] = sums / np.where(total > 0, total, np.nan)
        return means


def design_of(items: Items, baseline: str | None) -> Design:
    """Without factors, every other condition is compared with the `baseline`.

    With them, each factor's first level in the list is its baseline, unless `baseline` names another.
    """
    baseline = None if baseline is None else str(baseline)  # a condition may be a number
    levels = dict(items.versions["condition", "levels"].unique(maintain_order=True).rows())
    conditions = list(levels)
    if len(conditions) == 1:
        raise CogjaxError(
            f"{items.source} has only the condition {conditions[0]}. A contrast needs two or more."
        )
    sets = _item_sets(items, conditions)
    if items.factors:
        orders = _level_orders(items, levels, names_in(baseline))
        first = next(name for name, own in levels.items() if own == [order[0] for order in orders])
        return Design(conditions, first, sets, list(_factorial_effects(items.factors, orders, levels)))
    if baseline is None or baseline not in conditions:
        fault = "needs a baseline" if baseline is None else f"has no condition {baseline}"
        raise CogjaxError(
            f"{items.source} {fault}. It has: {', '.join(conditions)}. Name one with --baseline, or the "
            "factors of a factorial design with --factors a,b."
        )
    names = np.array(conditions)
    effects = [
        Effect(name, baseline, 1.0 * (names == name) - (names == baseline), f"{name} minus {baseline}")
        for name in conditions
        if name != baseline
    ]
    return Design(conditions, baseline, sets, effects)


def _item_sets(items: Items, conditions: list[str]) -> list[ItemSet]:
    """Two items have the same conditions, or none in common."""
    place = pl.col("condition").replace_strict(conditions, range(len(conditions)))
    versions = items.versions.select("item", place).with_row_index("version")
    by_item = versions.group_by("item", maintain_order=True).agg(pl.all().sort_by("condition"))
    sets = [
        ItemSet(np.array(own), np.array(group["version"].to_list()))
        for (own,), group in by_item.group_by("condition", maintain_order=True)
    ]
    if sum(len(own.conditions) for own in sets) > len(conditions):
        gaps = []
        for item, own in by_item["item", "condition"].rows():
            expected = {
                other for kind in sets if set(own) & set(kind.conditions) for other in kind.conditions
            }
            if lacking := sorted(expected - set(own)):
                gaps.append(f"item {item} lacks {listed([conditions[other] for other in lacking])}")
        raise CogjaxError(
            f"{items.source} is unbalanced: {'; '.join(gaps[:_MOST_GAPS])}. {len(gaps):,} of "
            f"{by_item.height:,} items are incomplete. Complete them, or leave items or conditions out, "
            "as in --where 'item!=7'."
        )
    if len(sets) > 1:
        kinds = "; ".join(
            listed([conditions[other] for other in own.conditions]) for own in sets[:_MOST_GAPS]
        )
        say(
            f"These conditions have different items, and are compared unpaired: {kinds}. If another "
            "column pairs them, name it with --column item=NAME."
        )
    return sets


def _level_orders(items: Items, levels: dict[str, list[str]], baselines: list[str]) -> list[list[str]]:
    """Each factor's levels, with its baseline first."""
    orders = [list(dict.fromkeys(own)) for own in zip(*levels.values(), strict=True)]
    for factor, order in zip(items.factors, orders, strict=True):
        if len(order) == 1:
            raise CogjaxError(f"In {items.source}, {factor} is always {order[0]}. Take it out of --factors.")
    if math.prod(map(len, orders)) != len(levels):
        absent = next(cell for cell in itertools.product(*orders) if list(cell) not in levels.values())
        raise CogjaxError(
            f"{items.source} has no condition {'/'.join(absent)}, so its factors are not fully crossed. "
            "Choose rows with --where, or compare the conditions with --baseline alone."
        )
    if not baselines:
        return orders
    if len(baselines) != len(orders) or any(
        name not in order for name, order in zip(baselines, orders, strict=True)
    ):
        example = ",".join(order[-1] for order in orders)
        raise CogjaxError(f"With --factors, --baseline names one level of each in turn, as in {example}.")
    return [sorted(order, key=name.__ne__) for name, order in zip(baselines, orders, strict=True)]


def _factorial_effects(
    factors: list[str], orders: list[list[str]], levels: dict[str, list[str]]
) -> Iterator[Effect]:
    """Main effects and then interactions, each averaged over the other factors."""
    cells, places = np.array(list(levels.values())), range(len(factors))
    for size in range(1, len(factors) + 1):
        for involved in itertools.combinations(places, size):
            averaged = math.prod(len(orders[place]) for place in places if place not in involved)
            for chosen in itertools.product(*(orders[place][1:] for place in involved)):
                weights, names, meanings = np.full(len(cells), 1 / averaged), [], []
                for place, level in zip(involved, chosen, strict=True):
                    first = orders[place][0]
                    weights *= 1.0 * (cells[:, place] == level) - (cells[:, place] == first)
                    names.append(factors[place] + (f"[{level}]" if len(orders[place]) > 2 else ""))
                    meanings.append(f"{level} minus {first}")
                baseline = ":".join(orders[place][0] for place in involved)
                meaning = meanings[0] if size == 1 else "difference of differences"
                yield Effect(":".join(names), baseline, weights, meaning)
