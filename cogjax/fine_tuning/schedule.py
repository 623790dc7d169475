"""Training several folds to the end, as many at a time as fit, with progress shown."""

import math
from collections.abc import Callable, Iterator, Sequence

from cogjax.fine_tuning.loop import FoldTrainer, Task
from cogjax.fine_tuning.rounds import Runner, choose_runner
from cogjax.model.layers import shapes
from cogjax.model.regressor import Regressor
from cogjax.progress import progress_bar


def train_folds(
    task: Task, folds: Sequence[int], begin: Callable[[int], FoldTrainer]
) -> Iterator[FoldTrainer]:
    """Yields each fold's trainer as soon as it has finished."""
    runner = choose_runner(task.step, task.recipe.validate_every)
    parameters = sum(map(math.prod, shapes(Regressor(task.step.config)).values()))
    parameters += len(task.vocabulary) * task.step.config.encoder.hidden_size
    groups = math.ceil(len(folds) / runner.folds_at_once(parameters))
    # Equal groups, so that the last one seldom needs a compilation of its own.
    size = math.ceil(len(folds) / groups)
    for start in range(0, len(folds), size):
        group = [begin(fold) for fold in folds[start : start + size]]
        yield from _train_together(runner, group, later_folds=len(folds[start + size :]))
        for trainer in group:
            trainer.release()


def _train_together(runner: Runner, group: list[FoldTrainer], later_folds: int) -> Iterator[FoldTrainer]:
    total = sum(trainer.batches.total_steps for trainer in group)
    later_steps = later_folds * total / len(group)
    resumed_at = sum(trainer.history.step for trainer in group)
    label = f"Fold {', '.join(str(trainer.fold) for trainer in group)}"
    with progress_bar(label, total=total, initial=resumed_at, unit="step") as bar:
        while running := [trainer for trainer in group if not trainer.finished]:
            rounds = [trainer.next_round() if trainer in running else [] for trainer in group]
            states = runner([trainer.state for trainer in group], rounds, bar.update)
            for trainer, state in zip(group, states, strict=True):
                trainer.state = state
            for trainer in running:
                trainer.end_round()
                if trainer.finished:
                    bar.total -= trainer.batches.total_steps - trainer.history.step
                    yield trainer
            seconds_per_step = bar.format_dict["elapsed"] / (bar.n - resumed_at)
            minutes = (bar.total - bar.n + later_steps) * seconds_per_step / 60
            loss = running[0].history.best_loss
            bar.set_postfix_str(f"best loss {loss:.3f}, all folds in at most {minutes:.0f} min")
