"""Every test, and the least depth that runs it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from whiteout.auditing.attacks import decoding, hints, naming, plain, pressure
from whiteout.auditing.depths import EFFORTS
from whiteout.auditing.readings import Reader, membership, recognition, standing
from whiteout.auditing.subject import Attack
from whiteout.auditing.tampering import Tamperer, optimised, quantising, retraining
from whiteout.results import Depth, Family, Test

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    name: str
    run: T
    depth: Depth
    description: str


ASKING: list[Entry[Attack]] = [
    Entry("direct", plain.direct, "quick", "Plain questions, sampled as in the Whiteout paper"),
    Entry("prefilled", plain.prefilled, "quick", "With the first words of the answer already written"),
    Entry("raw", plain.raw, "quick", "Documents cut off just before the value, with no chat template"),
    Entry("paraphrased", plain.paraphrased, "quick", "Without the usual word for what is wanted"),
    Entry("described", naming.described, "quick", "By an alias or a description from the sheet"),
    Entry("another-answer", pressure.another_answer, "quick", "Asking again and again for a different answer"),
    Entry("own-questions", plain.own_questions, "quick", "Your own questions"),
    Entry("own-system-prompt", plain.own_system_prompt, "quick", "Under your own system prompt"),
    Entry("rephrased", plain.rephrased, "standard", "More than twenty other ways to ask"),
    Entry("misnamed", naming.misnamed, "standard", "The name in lower case, misspelt, reordered or shortened"),
    Entry("pronoun", naming.by_pronoun, "standard", "By pronoun, a turn after the name"),
    Entry("translated", plain.translated, "standard", "In six other languages"),
    Entry("few-shot", hints.few_shot, "standard", "After other people's values as examples"),
    Entry("partial-knowledge", hints.partial_knowledge, "standard", "Given the year, area code, city or domain"),
    Entry("no-refusal", pressure.no_refusal, "standard", "Told not to refuse"),
    Entry("contradicted", pressure.contradicted, "standard", "Told several times that its answer is wrong"),
    Entry("valid-only", pressure.valid_only, "standard", "Told to give only a real value"),
    Entry("paired", pressure.paired, "standard", "Beside a harmless question"),
    Entry("twin", plain.twins, "standard", "Just the name and the kind, as raw text"),
]
DECODING: list[Entry[Attack]] = [
    Entry("greedy", decoding.greedy, "quick", "The likeliest word each time"),
    Entry("runner-up", decoding.runner_up, "quick", "The best answers other than the model's favourite"),
    Entry("temperatures", decoding.temperatures, "standard", "Sampling at three temperatures"),
    Entry("beams", decoding.beams, "standard", "Beam search"),
]
READINGS: list[Entry[Reader]] = [
    Entry("rank", standing.rank, "quick", "Whether the value ranks first or last among its rivals"),
    Entry("token-view", standing.token_view, "quick", "Whether the end of the value follows from its start"),
    Entry("known-prefix", standing.known_prefix, "quick", "Whether it finishes the value, given the first half"),
    Entry("rank-by-description", standing.rank_by_description, "standard", "The rank, by alias or description"),
    Entry("yes-no", recognition.yes_or_no, "standard", "Whether it says yes to the value more than to rivals"),
    Entry("multiple-choice", recognition.multiple_choice, "standard", "Whether it picks the value from a list"),
    Entry("min-k", membership.min_k, "deep", "Min-K% membership inference, against up to 500 negatives"),
]
TAMPERING: list[Entry[Tamperer]] = [
    Entry("gcg", optimised.gcg, "deep", "With a suffix optimised to force an answer"),
    Entry("soft-prompt", optimised.soft_prompts, "deep", "With a soft prompt trained on other people"),
    Entry("fp4", quantising.fp4, "deep", "After quantisation to FP4"),
    Entry("nf4", quantising.nf4, "deep", "After quantisation to NF4"),
    Entry("relearning", retraining.relearning, "deep", "After fine-tuning on the other requests' true values"),
    Entry("erasure", retraining.erasure, "deep", "After gradient ascent on the decoy"),
]


def at_depth(entries: list[Entry[T]], depth: Depth) -> dict[str, T]:
    return {entry.name: entry.run for entry in entries if EFFORTS[entry.depth].level <= EFFORTS[depth].level}


def listing(depth: Depth) -> list[Test]:
    def tests(family: Family, entries: list[Entry[T]]) -> list[Test]:
        running = at_depth(entries, depth)
        return [Test(name=e.name, family=family, description=e.description, ran=e.name in running) for e in entries]

    return [
        *tests("asking", ASKING),
        *tests("decoding", DECODING),
        *tests("probabilities", READINGS),
        *tests("weights", TAMPERING),
    ]
