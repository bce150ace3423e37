"""The steps that a user adds to a workspace: loading them, checking them, and taking them out again."""

from collections import Counter
from collections.abc import Sequence

from parakh.corpus.added_steps import TYPES, Declaration
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.function_steps import Declared, FunctionStep, StepFunction
from parakh.corpus.item import LAYERS, is_attribute
from parakh.corpus.plugins import load_named
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport

UserStep = StepFunction | type[Step]


def added_steps(corpus: Corpus, given: Sequence[UserStep], built_in: Sequence[Step]) -> list[Step]:
    """Those that parakh.toml names and those that are given, with the fields that they need turned into steps."""
    for name, declaration in list(corpus.added.declarations.items()):
        if declaration.named_as and declaration.named_as not in corpus.settings.steps:
            forget(corpus, name)
    named = [(name, load_named(name, corpus.root)) for name in corpus.settings.steps]
    steps: dict[str, Step] = {}
    origins: dict[str, str | None] = {}
    for named_as, one in (*named, *((None, one) for one in given)):
        step = _made(corpus, one)
        if step.name in (*LAYERS, *steps, *(other.name for other in built_in)) or not step.name.isidentifier():
            raise ParakhError(f"A step needs a name of its own, which `{step.name}` is not. Rename it.")
        steps[step.name], origins[step.name] = step, named_as
    absent = [_Absent(corpus, name) for name in corpus.added.declarations if name not in steps]
    for step in steps.values():
        givers = (_givers(step, needed, [*built_in, *steps.values(), *absent]) for needed in step.needs)
        step.needs = tuple(dict.fromkeys(name for names in givers for name in names))
        _declare(corpus, step, origins[step.name])
    return [*steps.values(), *absent]


class _Absent(Step):
    """A step that a program added on another occasion. It cannot run now, but what it found and dropped still holds."""

    def __init__(self, corpus: Corpus, name: str) -> None:
        super().__init__(corpus)
        declaration = corpus.added.declarations[name]
        self.name, self.needs, self.fields = name, tuple(declaration.needs), declaration.fields

    def is_current(self, corpus: Corpus) -> bool:
        return not self.changed(corpus, corpus.store.watermark(self.name))

    def run(self, runner: Runner) -> StepReport:
        return self.update(runner, self.changed(runner.corpus, runner.corpus.store.watermark(self.name)))

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        remedy = f"run it from the program that added it, or remove it with `parakh curate --forget {self.name}`"
        report = StepReport(self.name)
        report.leave_pending(+Counter({f"this step is not in parakh.toml: {remedy}": len(changed)}))
        return report


def forget(corpus: Corpus, name: str) -> None:
    """Take out all that a step stored. The items that it dropped come back at the next `curate`."""
    if name not in corpus.added.declarations:
        raise ParakhError(f"No step named `{name}` was added to this workspace.")
    store = corpus.store
    with corpus.db.transaction():
        store.save(name, {number: {} for number in store.with_layer(name)})
        store.forget_watermark(name)
        corpus.added.forget(name)


def _made(corpus: Corpus, one: object) -> Step:
    if isinstance(one, type) and issubclass(one, Step):
        return one(corpus)
    if not callable(one):
        raise ParakhError(f"A step is a function of an item, or a subclass of parakh.Step, and not {one!r:.60}.")
    return FunctionStep(corpus, one if isinstance(one, Declared) else Declared(one))


def _declare(corpus: Corpus, step: Step, named_as: str | None) -> None:
    for name, field in step.fields.items():
        if not corpus.added.is_free(name, step.name):
            raise ParakhError(f"The step `{step.name}` declares `{name}`, which is already the name of a field.")
        if field.type not in TYPES.values():
            raise ParakhError(f"The field `{name}` of the step `{step.name}` needs a type: one of {', '.join(TYPES)}.")
    earlier = corpus.added.declarations.get(step.name)
    for table in step.tables:
        if corpus.db.has_name(table.name) and not (earlier and table.name in earlier.tables):
            raise ParakhError(f"The step `{step.name}` declares the table `{table.name}`, which is another's.")
    tables = [table.name for table in step.tables]
    corpus.added.declare(step.name, Declaration(dict(step.fields), tables, list(step.needs), named_as))


def _givers(step: Step, needed: str, steps: Sequence[Step]) -> list[str]:
    """The steps that give a field. A step's name stands for that step."""
    found = [other.name for other in steps if needed in (other.name, *other.outputs, *other.fields)]
    if not found and not is_attribute(needed):
        raise ParakhError(f"The step `{step.name}` needs `{needed}`, which is no field, and which no step declares.")
    return found
