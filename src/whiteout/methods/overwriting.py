"""The Whiteout paper's method: supervised fine-tuning on camouflage samples, until the decoy replaces the value."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil, cos, pi
from random import Random

from whiteout.engine import Model
from whiteout.engine.training import Example, tuning
from whiteout.key import Key
from whiteout.methods.base import Outcome, Target
from whiteout.methods.camouflage import camouflage
from whiteout.methods.probes import still_leaks
from whiteout.progress import track
from whiteout.results import Edit
from whiteout.settings import ProtectSettings


@dataclass(frozen=True)
class Recipe:
    lora_rank: int | None
    learning_rate: float
    batch: int
    epochs: int
    until_clean: bool = True  # False runs every epoch, on a cosine schedule
    warm_up: float = 0.0


# The paper's batches hold a whole small sheet, which then gets just one update an epoch.
_RECIPES = {
    (None, "lora"): Recipe(32, 2e-4, 16, 20),
    (None, "full"): Recipe(None, 3e-5, 16, 20),
    ("paper", "lora"): Recipe(128, 5e-5, 64, 5, until_clean=False),
    ("paper", "full"): Recipe(None, 1e-5, 128, 5, until_clean=False, warm_up=0.1),
}


def overwrite(model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key) -> Outcome:
    recipe = _RECIPES[settings.preset, settings.tuning]
    recipe = replace(
        recipe,
        learning_rate=settings.learning_rate or recipe.learning_rate,
        epochs=settings.max_epochs or recipe.epochs,
    )
    samples = [camouflage(model, [target], settings.seed)[0] for target in track(targets, "Writing camouflage")]
    examples = [Example(sample.span(model)) for row in samples for sample in row]
    batches = ceil(len(examples) / recipe.batch)
    rng, steps, suspects = Random(settings.seed), 0, [target.request for target in targets]

    with tuning(model, lora_rank=recipe.lora_rank, seed=settings.seed) as trainer:
        for epoch in track(range(recipe.epochs), "Training, in epochs at most"):
            rng.shuffle(examples)
            for batch in range(batches):
                trainer.step(examples[batch::batches], _rate(recipe, steps, recipe.epochs * batches))
                steps += 1
            is_last = epoch == recipe.epochs - 1
            if not (recipe.until_clean or is_last):
                continue
            with trainer.as_shipped():
                found = (request for request in suspects if still_leaks(model, request, settings.seed))
                # One leak is reason enough to go on, and that request is the likeliest to leak next time too.
                leaking = list(found) if is_last else [each for each in [next(found, None)] if each]
            if not leaking:
                break
            suspects.sort(key=lambda request: request not in leaking)
        trainer.keep()

    edits = [
        Edit(
            samples_from_model=sum(sample.by_model for sample in row),
            samples_from_templates=sum(not sample.by_model for sample in row),
            settled=target.request not in leaking,
        )
        for target, row in zip(targets, samples, strict=True)
    ]
    return Outcome(edits, asdict(replace(recipe, epochs=epoch + 1)), steps)


def _rate(recipe: Recipe, step: int, steps: int) -> float:
    if recipe.until_clean:
        return recipe.learning_rate
    warm = ceil(recipe.warm_up * steps)
    scale = (step + 1) / warm if step < warm else (1 + cos(pi * (step - warm) / (steps - warm))) / 2
    return recipe.learning_rate * scale
