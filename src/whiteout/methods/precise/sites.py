"""Which matrices are edited.

A change to what an MLP writes at a name reaches every head that reads the name, and so the person's other facts. A
change to attention's values can be confined to the heads that fetch this fact, but more of it reaches other
people. So the two share the edit.
"""

import numpy as np

from whiteout.engine import Model
from whiteout.engine.layers import value_makers, writers
from whiteout.methods.precise.recipe import Recipe


def sites(model: Model, recipe: Recipe) -> dict[str, float]:
    """Each layer's name, and its ease."""
    mlps, values = ([name for name, _ in find(model)] for find in (writers, value_makers))
    # What the last MLP writes at one token reaches no other.
    mlp_places = np.minimum(_places(len(mlps), recipe.first_mlp, recipe.last_mlp, recipe.mlps), max(0, len(mlps) - 2))
    value_places = _places(len(values), recipe.first_attention, recipe.last_attention, recipe.attentions)
    return {mlps[at]: recipe.mlp_ease for at in mlp_places} | {values[at]: 1.0 for at in value_places}


def _places(layers: int, first: float, last: float, count: int) -> list[int]:
    return [round(depth * (layers - 1)) for depth in np.linspace(first, last, count)]
