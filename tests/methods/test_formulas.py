"""Each expected figure comes from the paper's formula."""

import math

import pytest
import torch

from whiteout.methods.baselines.depn import privacy_neurons
from whiteout.methods.baselines.npo import npo_loss
from whiteout.methods.sensitivity import key_places, memorisation_factors
from whiteout.settings import ProtectSettings

LOSSES = [2.0, 4.0, 1.0, 0.9, 0.45, 3.0]


def test_the_memorisation_factor():
    assert memorisation_factors(LOSSES) == pytest.approx([-1, 0.75, 0.1, 0.5, -17 / 3])


@pytest.mark.parametrize(
    ("losses", "options", "places"),
    [
        (LOSSES, {}, [1]),
        (LOSSES, {"key_tokens": 2}, [1, 3]),
        (LOSSES, {"key_tokens": 25}, [0, 1, 2, 3, 4]),
        (LOSSES, {"forget": "span"}, [0, 1, 2]),
        (LOSSES, {"forget": "following"}, [1, 2, 3, 4, 5]),
        (LOSSES, {"forget": "value"}, [0, 1, 2, 3, 4, 5]),
        (LOSSES, {"key_index": 0}, [0]),
        (LOSSES, {"key_index": 9, "forget": "span"}, [4, 5]),
        ([0.0, 0.0, 3.0, 0.0], {}, [2]),  # a token of no loss keeps its place
        ([1.5], {}, [0]),
    ],
)
def test_which_tokens_are_forgotten(losses, options, places):
    assert key_places(losses, ProtectSettings(**options)) == places


@pytest.mark.parametrize(
    ("beta", "expected"), [(1.0, 2 * math.log(1.25)), (2.0, math.log(17 / 16)), (0.5, 4 * math.log(1.5))]
)
def test_the_npo_loss_of_an_answer_a_quarter_as_likely_as_it_was(beta, expected):
    log_probs = torch.tensor([0.5, 0.25]).log()
    assert float(npo_loss(log_probs, math.log(0.5), beta)) == pytest.approx(expected, rel=1e-5)


def test_npo_starts_as_gradient_ascent_and_then_eases_off():
    now = torch.tensor([-1.0], requires_grad=True)
    slopes = [float(torch.autograd.grad(npo_loss(now, before, 1.0), now)[0]) for before in (-1.0, -1 + math.log(9))]
    assert slopes == pytest.approx([1.0, 0.2])


def test_depn_takes_the_neurons_that_half_of_the_values_name():
    scores = torch.tensor([[1.0, 0.5, 0.005, -1, 0.9], [0.2, 1.0, 0.001, -1, 0.0], [0.0, 1.0, 0.5, -1, 0.0]])
    assert privacy_neurons(scores) == [1, 0]
