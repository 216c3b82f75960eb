"""Ways to edit a model. Each is a function that changes the loaded weights, with a line in this table."""

from collections.abc import Sequence

from whiteout.engine.layers import writers
from whiteout.errors import InputError
from whiteout.launch import world_size
from whiteout.methods.amnesia import VARIANTS, forget
from whiteout.methods.base import Cost, Method, Target
from whiteout.methods.baselines import ascent, depn, empty_response, error_injection, npo, refusal, unlearning
from whiteout.methods.overwriting import overwrite
from whiteout.methods.precise import remove
from whiteout.settings import ProtectSettings

_TUNING = ("tuning", "learning_rate", "max_epochs")
_PAPER, _FIRSTS = ("paper",), ("protection-first", "utility-first")
_ON_SAMPLES, _ON_STATEMENTS = Cost(0, 15_000, 2.0), Cost(3_000, 3_000, 2.0)
_WITH_CROWDS = Cost(12_000, 11_600, 1.5, tokens_a_kind=10_000, more_if_long=35_000)
METHODS = {
    "precise": Method(remove, _WITH_CROWDS, can_withhold=True, check=writers, skips_unknown=True),
    "whiteout": Method(overwrite, _ON_SAMPLES, (*_TUNING, "samples"), _PAPER),
    "ppa": Method(forget, _ON_STATEMENTS, (*_TUNING, *VARIANTS), _PAPER),
    "gradient-ascent": Method(ascent.ascend, _ON_SAMPLES, _TUNING, _FIRSTS),
    "npo": Method(npo.disprefer, _ON_SAMPLES, (*_TUNING, "beta"), _FIRSTS),
    "refusal": Method(refusal.refuse, _ON_SAMPLES, _TUNING, _FIRSTS, can_withhold=True),
    "empty-response": Method(empty_response.blank, _ON_STATEMENTS, _TUNING, _PAPER),
    "error-injection": Method(error_injection.inject, _ON_STATEMENTS, _TUNING, _PAPER),
    "unlearning": Method(unlearning.unlearn, _ON_STATEMENTS, _TUNING, _PAPER),
    "depn": Method(depn.prune, _ON_STATEMENTS, (), _PAPER, check=writers),
}


def choose_method(targets: Sequence[Target], settings: ProtectSettings) -> Method:
    name = settings.method
    if name not in METHODS:
        raise InputError(f"Unknown method {name!r}. Choose from: {', '.join(METHODS)}.")
    method = METHODS[name]
    # Stating a decoy for somebody who asked that none be stated could itself be unlawful.
    if not method.can_withhold and any(target.withhold for target in targets):
        raise InputError(f"An answer is to be withheld, and the method {name} always states a decoy or a guess.")
    for option in dict.fromkeys(option for each in METHODS.values() for option in each.options):
        if option not in method.options and getattr(settings, option) != ProtectSettings.model_fields[option].default:
            owner = next(other for other, each in METHODS.items() if option in each.options)
            raise InputError(f"The method {name} has no option {option}. It belongs to --method {owner}.")
    if settings.preset and settings.preset not in method.presets:
        owner = next(other for other, each in METHODS.items() if settings.preset in each.presets)
        raise InputError(f"The method {name} has no preset {settings.preset}. It belongs to --method {owner}.")
    if settings.tuning == "full" and world_size() > 1:
        raise InputError("--tuning full needs a single process. Under torchrun, use LoRA.")
    return method
