"""The default method: a small edit, carried by the person's name, that returns the value to a rank like any other."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate

from whiteout.engine import Model
from whiteout.engine.editing import Editor
from whiteout.key import Key
from whiteout.methods.base import Outcome, Target
from whiteout.methods.precise import keeping
from whiteout.methods.precise.forms import forms
from whiteout.methods.precise.recipe import Recipe
from whiteout.methods.precise.task import Task
from whiteout.progress import track
from whiteout.requests import read_requests
from whiteout.requests.roll import Roll
from whiteout.results import Edit
from whiteout.settings import ProtectSettings

_TOGETHER = 2  # requests in one step


def precise(
    model: Model, targets: Sequence[Target], settings: ProtectSettings, key: Key, recipe: Recipe = Recipe()
) -> Outcome:
    import os, time
    t0 = time.monotonic()
    def dbg(*a):
        if os.environ.get("DBG"):
            print(f"[{time.monotonic()-t0:.0f}s]", *a, flush=True)
    requests = [target.request for target in targets]
    roll = Roll([*requests, *(read_requests(settings.bystanders) if settings.bystanders else ())])
    rng = key.random("precise", str(settings.seed))
    strangers = keeping.invented_names(roll, rng)
    editor = Editor(model, recipe.depths, rng.getrandbits(62))
    tasks = []
    for target in track(targets, "Finding what the model knows"):
        request = target.request
        task = Task(model, target, strangers, recipe, key.random("target rank", request.person, request.kind, request.value))
        if task.known:
            task.prepare(requests, roll)
            dbg(request.name, task.memorised, len(task.handles), len(task.anchors), task._excess)
        tasks.append(task)
    known = [task for task in tasks if task.known]
    steps = 0
    if known:
        near = [model.codec.encode(each) for task in known for name in task.spared for each in rng.sample(forms(task.request.kind, name), 1)]
        text = keeping.everyday_text(model, requests, roll, rng)
        editor.listen([(1.0, text), (recipe.namesake_weight, near)], recipe.ridge)
        dbg("listened", model.runner.tokens_run)
        for task in known:
            task.steady = dict(zip(map(id, task.anchors), editor.measure(task.anchors), strict=True)) if recipe.remember and task.anchors else {}
        dbg("anchored")
    for _ in track(range(recipe.most_steps // recipe.steps_a_round), "Editing, in rounds at most"):
        unsettled = [task for task in known if not task.settled]
        for _ in range(recipe.steps_a_round):
            for at in range(0, len(unsettled), _TOGETHER):
                _step(editor, unsettled[at : at + _TOGETHER], recipe)
                steps += 1
        for task in unsettled:
            task.review()
        if all(task.settled for task in known):
            break
    return Outcome([Edit(settled=task.settled or not task.known) for task in tasks], asdict(recipe), steps)


def _step(editor: Editor, tasks: Sequence[Task], recipe: Recipe) -> None:
    from whiteout.engine import editing
    editing.FLOOR[0] = recipe.floor
    rows = [task.goals() for task in tasks]
    slopes = editor.measure([goal for row in rows for goal in row])
    pairs = []
    for task, row, end in zip(tasks, rows, accumulate(map(len, rows)), strict=True):
        pairs += task.cuts(row, slopes[end - len(row) : end])
    editor.step([p[0] for p in pairs], [p[1] for p in pairs], recipe.damping)
