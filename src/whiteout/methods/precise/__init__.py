"""The default method: a small edit that returns the value to a rank like any other."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from random import Random
from statistics import fmean

from whiteout.engine import Model
from whiteout.engine.edited_matrix import Heard
from whiteout.engine.editing import Editor
from whiteout.engine.machine import release_memory
from whiteout.engine.prompts import Tokens
from whiteout.key import Key
from whiteout.methods.base import Outcome, Target
from whiteout.methods.precise import keeping
from whiteout.methods.precise.crowd import answer_openings, crowd, famous_answers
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
    # A crowd resists a refusal, and a withheld value does without it.
    crowded = {target.request.kind for target in targets if not target.withhold}
    tasks: dict[int, Task] = {}
    for at, target in enumerate(track(targets, "Finding what the model knows")):
        request = target.request
        secret = key.random("target rank", request.person, request.kind, request.value)
        survey = Survey(model, request, strangers, secret)
        if target.detected or survey.is_known():
            tasks[at] = Task(survey, target, requests, roll, recipe, secret, has_crowd=request.kind in crowded)
        release_memory()
    if tasks:
        is_heavy = any(task.pace.is_heavy for task in tasks.values())
        editor = Editor(model, recipe.depths, rng.getrandbits(62), by_unedited_keys=is_heavy)
        _listen(editor, list(tasks.values()), requests, roll, recipe, rng)
        _edit(editor, list(tasks.values()), recipe)
        _go_on(editor, list(tasks.values()), recipe)
    edits = [_account(tasks.get(at)) for at in range(len(targets))]
    return Outcome(edits, recipe.flattened(), sum(task.steps for task in tasks.values()))


def _listen(
    editor: Editor, tasks: Sequence[Task], requests: Sequence[Request], roll: Roll, recipe: Recipe, rng: Random
) -> None:
    near = [rng.choice(forms(task.target.request.kind, name)) for task in tasks for name in task.namesakes]
    near += keeping.famous_names(requests, roll, rng)
    everyday = keeping.everyday_text(editor.model, requests, roll, rng)
    besides: list[Heard] = []
    for kind in dict.fromkeys(task.target.request.kind for task in tasks if task.pace != recipe.uncrowded):
        like = [task for task in tasks if task.target.request.kind == kind]
        besides += _of_one_kind(like, requests, roll, recipe, rng)
    if weights := [task.pace.prose_weight for task in tasks if task.pace.is_heavy]:
        prose = keeping.own_prose(editor.model, requests, rng, recipe.prose_for(len(weights)))
        besides.append(Heard(max(weights), prose))
    editor.listen(
        [Heard(1.0, everyday), Heard(recipe.name_weight, list(map(editor.model.codec.encode, near)))],
        recipe.ridge,
        besides,
    )
    surveys = {task.target.request.kind: task.survey for task in tasks if task.pace != recipe.uncrowded}
    if surveys:
        editor.spare([famous_answers(like, requests, roll, rng) for like in surveys.values()], recipe.sparing_ridge)


def _of_one_kind(
    tasks: Sequence[Task], requests: Sequence[Request], roll: Roll, recipe: Recipe, rng: Random
) -> list[Heard]:
    """Other people's values of that kind, and the requesters' other facts."""
    surveys, size = [task.survey for task in tasks], recipe.crowd_for(len(tasks))
    heard = [Heard(min(task.pace.crowd_weight for task in tasks), crowd(surveys, requests, roll, rng, size))]
    if weight := min(task.pace.openings_weight for task in tasks):
        spans = answer_openings(surveys, requests, roll, rng, size)
        focus = frozenset(token for span in spans for token in span.targets)
        heard.append(Heard(weight, [span.tokens for span in spans], focus))
    facts: defaultdict[float, list[Tokens]] = defaultdict(list)
    for task in (each for each in tasks if not each.target.withhold):
        facts[task.pace.facts_weight] += task.other_facts
    return [*heard, *(Heard(*each) for each in facts.items())]


def _edit(editor: Editor, tasks: Sequence[Task], recipe: Recipe) -> None:
    for _ in track(range(recipe.most_steps // recipe.steps_a_round), "Editing, in rounds at most"):
        unsettled = [task for task in tasks if not task.settled]
        for _ in range(recipe.steps_a_round):
            for at in range(0, len(unsettled), _TOGETHER):
                _step(editor, unsettled[at : at + _TOGETHER])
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


def _go_on(editor: Editor, tasks: Sequence[Task], recipe: Recipe) -> None:
    """Sparing everybody's opening words is slow where strangers get the value too, so that has as many steps again."""
    if behind := [task for task in tasks if not task.settled and task.leads_for_anybody]:
        settled = [task for task in tasks if task.settled]
        _edit(editor, behind, recipe)
        for task in settled:
            task.settle_unless_said()


def _step(editor: Editor, tasks: Sequence[Task]) -> None:
    rows = [task.next_goals() for task in tasks]
    slopes = iter(editor.measure([goal for row in rows for goal in row]))
    pairs = [pair for task, row in zip(tasks, rows, strict=True) for pair in task.cuts(list(islice(slopes, len(row))))]
    damping, trust = fmean(task.pace.damping for task in tasks), sum(task.trust for task in tasks)
    editor.step([slope for slope, _ in pairs], [cut for _, cut in pairs], damping, trust)


def _account(task: Task | None) -> Edit:
    if task is None:
        return Edit(settled=True, notes=["The model showed no sign of knowing this value, so nothing was changed."])
    notes = [] if task.settled else ["The edit stopped at its limit of steps."]
    if not task.says_stand_in:
        wanted = "say that it withholds the value" if task.target.withhold else "state the decoy"
        notes.append(f"The model does not reliably {wanted}. It may guess instead, as it does for strangers.")
    return Edit(settled=task.settled, notes=notes)
