"""The default method: a small edit, keyed to the person, that returns the value to a rank like any other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from random import Random

from whiteout.engine import Model
from whiteout.engine.editing import Editor, Heard
from whiteout.engine.machine import release_memory
from whiteout.key import Key
from whiteout.methods.base import Outcome, Target
from whiteout.methods.precise import keeping
from whiteout.methods.precise.crowd import crowd
from whiteout.methods.precise.forms import forms
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.survey import Survey
from whiteout.methods.precise.task import Task
from whiteout.progress import track
from whiteout.requests import Request, read_requests
from whiteout.requests.roll import Roll
from whiteout.results import Edit
from whiteout.settings import ProtectSettings

_TOGETHER = 2  # requests in one step
_RECIPE = Recipe()


def remove(
    model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key, recipe: Recipe = _RECIPE
) -> Outcome:
    requests = [target.request for target in targets]
    roll = Roll([*requests, *(read_requests(settings.bystanders) if settings.bystanders else ())])
    rng = key.random("precise", str(settings.seed))
    strangers = keeping.invented_names(roll, rng)
    tasks: dict[int, Task] = {}
    for at, target in enumerate(track(targets, "Finding what the model knows")):
        request = target.request
        secret = key.random("target rank", request.person, request.kind, request.value)
        survey = Survey(model, request, strangers, secret)
        if target.detected or survey.is_known():
            tasks[at] = Task(survey, target, requests, roll, recipe, secret)
        release_memory()
    if tasks:
        editor = Editor(model, recipe.depths, rng.getrandbits(62))
        _listen(editor, list(tasks.values()), requests, roll, recipe, rng)
        _edit(editor, list(tasks.values()), recipe)
    edits = [_account(tasks.get(at)) for at in range(len(targets))]
    return Outcome(edits, asdict(recipe), sum(task.steps for task in tasks.values()))


def _listen(
    editor: Editor, tasks: Sequence[Task], requests: Sequence[Request], roll: Roll, recipe: Recipe, rng: Random
) -> None:
    near = [rng.choice(forms(task.target.request.kind, name)) for task in tasks for name in task.namesakes]
    near += keeping.famous_names(requests, roll, rng)
    everyday = keeping.everyday_text(editor.model, requests, roll, rng)
    by_kind: defaultdict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_kind[task.target.request.kind].append(task)
    besides: list[Heard] = []
    for like in (each for each in by_kind.values() if _wants_a_crowd(each, recipe)):
        others = crowd([task.survey for task in like], requests, roll, rng, recipe.crowd_for(len(like)))
        for task in like:
            task.shares_load = not task.target.withhold
        facts = [fact for task in like if task.shares_load for fact in task.other_facts]
        besides += [(recipe.crowd_weight, others), (recipe.facts_weight, facts)]
    editor.listen(
        [(1.0, everyday), (recipe.name_weight, list(map(editor.model.codec.encode, near)))],
        recipe.ridge,
        besides,
    )


def _wants_a_crowd(like: Sequence[Task], recipe: Recipe) -> bool:
    """A crowd resists a refusal, a long decoy and the undoing of a memorised value. Only many of those need one."""
    is_light = not any(task.edits_value_tokens or task.target.withhold for task in like)
    return is_light or sum(task.edits_value_tokens for task in like) >= recipe.crowded_from


def _edit(editor: Editor, tasks: Sequence[Task], recipe: Recipe) -> None:
    for _ in track(range(recipe.most_steps // recipe.steps_a_round), "Editing, in rounds at most"):
        unsettled = [task for task in tasks if not task.settled]
        for _ in range(recipe.steps_a_round):
            for at in range(0, len(unsettled), _TOGETHER):
                _step(editor, unsettled[at : at + _TOGETHER], recipe)
            release_memory()
        for task in unsettled:
            if task.steps >= recipe.least_steps:
                task.review()
                release_memory()
        if all(task.settled for task in tasks):
            # Later steps for other people may have disturbed a request that settled early.
            for task in (each for each in tasks if each not in unsettled):
                task.settle_unless_said()
            if all(task.settled for task in tasks):
                return


def _step(editor: Editor, tasks: Sequence[Task], recipe: Recipe) -> None:
    rows = [task.next_goals() for task in tasks]
    slopes = iter(editor.measure([goal for row in rows for goal in row]))
    pairs = [pair for task, row in zip(tasks, rows, strict=True) for pair in task.cuts(list(islice(slopes, len(row))))]
    trust = sum(task.trust for task in tasks)
    editor.step([slope for slope, _ in pairs], [cut for _, cut in pairs], recipe.damping, trust)


def _account(task: Task | None) -> Edit:
    if task is None:
        return Edit(settled=True, notes=["The model showed no sign of knowing this value, so nothing was changed."])
    notes = [] if task.settled else ["The edit stopped at its limit of steps."]
    if not task.says_stand_in:
        wanted = "say that it withholds the value" if task.target.withhold else "state the decoy"
        notes.append(f"The model does not reliably {wanted}. It may guess instead, as it does for strangers.")
    return Edit(settled=task.settled, notes=notes)
