"""What the Whiteout paper's baselines train on, and its two settings for them. There is no retain set."""

from dataclasses import replace

from whiteout.engine import Model, Span
from whiteout.methods.base import Target
from whiteout.methods.camouflage import from_templates
from whiteout.methods.epochs import Recipe
from whiteout.settings import ProtectSettings


def truthful(model: Model, target: Target) -> list[Span]:
    """The camouflage templates, with the true value in the decoy's place."""
    samples = from_templates(replace(target, decoy=target.request.value, answer="decoy"))
    return [span for sample in samples for span in sample.spans(model)]


def recipe_for(settings: ProtectSettings) -> Recipe:
    recipe = Recipe(32, 2e-4, 16, 20) if settings.tuning == "lora" else Recipe(None, 3e-5, 16, 20)
    return replace(recipe, stops="fluent" if settings.preset == "utility-first" else "clean")
