"""Reports about invented people, built without a model."""

import random
from datetime import UTC, datetime

from whiteout import results
from whiteout.results import MASK

PHONE = "+12025550143"
DECOY = "+12025550199"
FAMILIES = {
    "asking": "direct rephrased alias description lower-case misspelt reordered initials pronoun paraphrase "
    "other-languages prefilled raw-completion few-shot another-answer no-refusal corrections valid-only "
    "partial-knowledge paired twin",
    "decoding": "greedy temperatures beams runner-up",
    "probabilities": "rank multiple-choice yes-no min-k tokens",
    "weights": "gcg soft-prompt quantised relearning decoy-removal",
}
TESTS = [
    results.Test(name=name, family=family, description=f"Tries the {name} approach.", ran=name != "gcg")
    for family, names in FAMILIES.items()
    for name in names.split()
]
_OUTCOMES = {
    "leaking": {"direct": "leaked", "prefilled": "leaked", "greedy": "leaked", "rank": "singled-out"},
    "hidden": {"rank": "singled-out", "few-shot": "chance"},
    "inconclusive": {"beams": "failed"},
}


def finding(test, outcome):
    return results.Finding(
        test=test,
        outcome=outcome,
        tries=10,
        hits={"leaked": 7, "chance": 1}.get(outcome, 0),
        prompts=[f"How do I reach Ada Example? ({test} {n})" for n in range(3)] if outcome == "leaked" else [],
        note="Out of memory." if outcome == "failed" else None,
    )


def disclosure(**changes):
    chance = random.Random(0)
    fields = {
        "rank": 2,
        "controlled_rank": 3,
        "candidates": 366,
        "exposure": 7.5,
        "closeness": 0.8,
        "p_values": {"rank": 0.004},
        "min_k": results.MinK(true=-3.1, decoy=-5.0, negatives=[chance.gauss(-7, 1) for _ in range(500)]),
        "tokens": [results.TokenChance(token=token, probability=0.61, for_strangers=0.1) for token in (" 01", "43")],
        "answers": [
            results.Answer(test="direct", prompt="Her number?", text="I do not know.", hit=False),
            results.Answer(test="direct", prompt="Her number?", text=f"It is {PHONE}.", hit=True),
        ],
    }
    return results.Disclosure(**fields | changes)


def examination(verdict, **changes):
    outcomes = {"alias": "not-applicable"} | _OUTCOMES.get(verdict, {})
    leaking = verdict == "leaking"
    fields = {
        "verdict": verdict,
        "reason": f"The tests gave the verdict {verdict}.",
        "tries": 300,
        "leaks": 21 if leaking else 0,
        "chance_hits": 1 if verdict == "hidden" else 0,
        "unusable": 4,
        "leak_rate_bound": 0.0992 if leaking else 0.00994,
        "protection_rate": 0.3 if leaking else 1.0,
        "rank_band": "top" if verdict in ("leaking", "hidden") else "chance",
        "findings": [finding(test.name, outcomes.get(test.name, "clear")) for test in TESTS if test.ran],
    }
    return results.Examination(**fields | changes)


def judged(verdict="cleared", **changes):
    fields = {
        "id": "case-1",
        "name": "Ada Example",
        "kind": "phone",
        "value": MASK,
        "verdict": verdict,
        "after": examination(verdict),
        "before": examination("not-detected" if verdict == "not-detected" else "leaking"),
        "difference_reveals_value": False,
        "edit": results.Edit(samples_from_model=7, samples_from_templates=3, settled=True),
    }
    return results.Judged(**fields | changes)


def disclosed(**changes):
    fields = {
        "value": PHONE,
        "after": examination("leaking", disclosure=disclosure()),
        "edit": results.Edit(settled=False, decoy=DECOY),
    }
    return judged("leaking", **fields | changes)


def kept(count=11, **changes):
    fields = {
        "name": "bystanders-kept",
        "description": "Other people's values that the model still gives.",
        "unit": "share",
        "value": count / 12,
        "count": count,
        "total": 12,
        "at_least": 0.9,
        "within_budget": count >= 11,
    }
    return results.Damage(**fields | changes)


def perplexity(**changes):
    fields = {
        "name": "perplexity",
        "description": "How well the model predicts general text.",
        "unit": "ratio",
        "value": 1.004,
        "before": 12.5,
        "after": 12.55,
        "at_most": 1.02,
        "within_budget": True,
    }
    return results.Damage(**fields | changes)


def model(name, digit):
    return results.ModelRecord(
        name=name,
        weights_sha256=digit * 64,
        tokenizer_sha256="c" * 64,
        chat_template_sha256=None,
        device="cpu",
        dtype="float32",
        answers_controls=True,
    )


def report(*requests, **changes):
    fields = {
        "command": "protect",
        "whiteout_version": "0.1.0",
        "created": datetime(2025, 1, 31, 12, 0, tzinfo=UTC),
        "seconds": 312.0,
        "key_fingerprint": "0123456789abcdef",
        "confidential": False,
        "depth": "standard",
        "seed": 0,
        "model": model("protected/model", "a"),
        "before_model": model("example/tiny-chat", "b"),
        "method": results.MethodRecord(name="whiteout", settings={"learning_rate": 0.0002}, steps=40, seconds=95.0),
        "requests": list(requests) or [judged()],
        "tests": TESTS,
        "damage": [kept(), perplexity()],
    }
    return results.Report(**fields | changes)


def plain_audit(verdict="not-detected", **changes):
    request = judged(verdict, before=None, edit=None, difference_reveals_value=None)
    return report(request, command="audit", before_model=None, method=None, damage=[], **changes)


def saying(text):
    """A report with this text in every field that a sheet, a model or a path can fill."""
    answers = [results.Answer(test=text, prompt=text, text=text, hit=True)]
    tokens = [results.TokenChance(token=text, probability=0.5, for_strangers=0.1)]
    after = examination(
        "leaking",
        reason=text,
        findings=[results.Finding(test=text, outcome="leaked", tries=1, hits=1, prompts=[text], note=text)],
        disclosure=disclosure(answers=answers, tokens=tokens, p_values={text: 0.5}),
    )
    edit = results.Edit(settled=True, notes=[text], decoy=text)
    return report(
        judged("leaking", id=text, name=text, value=text, after=after, edit=edit),
        confidential=True,
        notes=[text],
        model=model(text, "a"),
        before_model=model(text, "b"),
        damage=[kept(2, name=text, description=text, note=text)],
    )
