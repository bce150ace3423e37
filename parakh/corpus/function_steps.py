"""A step that is one function, from an item to its fields or to a reason to drop it."""

import inspect
import sys
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from parakh.corpus.added_steps import TYPES
from parakh.corpus.errors import ParakhError
from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item, is_attribute
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored

StepFunction = Callable[..., Mapping[str, Any] | str | None]

ALWAYS_READ = (
    *("id", "source", "kind", "external_id", "url", "title", "text", "statement", "author", "published_at"),
    *("language", "script", "social", "extra"),
)


@dataclass(frozen=True)
class Declared:
    function: StepFunction
    needs: tuple[str, ...] = ()
    fields: Mapping[str, Field] = field(default_factory=dict)

    def __call__(self, *arguments: Any, **settings: Any) -> Mapping[str, Any] | str | None:
        return self.function(*arguments, **settings)


def step(*, needs: Sequence[str] = (), **fields: Field) -> Callable[[StepFunction], Declared]:
    """Declare what a step's function reads and gives.

    Args:
        needs: The fields that it reads besides the item's id, source, kind, texts, date, language, `social` and
            `extra`. It runs after the steps that give them.
        **fields: Each field that it returns, as a `Field`.
    """
    return lambda function: Declared(function, (needs,) if isinstance(needs, str) else tuple(needs), fields)


class ItemView:
    """The fields of an item that a step declared. Any other would be empty or stale, so asking for it is an error."""

    def __init__(self, step_name: str, values: dict[str, Any]) -> None:
        self._step_name = step_name
        self.__dict__.update(values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise ParakhError(f"The step `{self._step_name}` reads `{name}`. Declare it: @parakh.step(needs=['{name}']).")

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


class FunctionStep(ItemStep[dict[str, Any]]):
    reads_languages = False

    def __init__(self, corpus: Corpus, declared: Declared) -> None:
        super().__init__(corpus)
        self._function = declared.function
        self.name = getattr(declared.function, "__name__", type(declared.function).__name__)
        self.inputs = (*ALWAYS_READ, *declared.needs)
        self.needs = ("clean", "language", *declared.needs)
        earlier = corpus.added.declarations.get(self.name)
        self._is_declared = bool(declared.fields)
        self.fields = dict(declared.fields or (earlier.fields if earlier else {}))
        self._arguments = self.settings.step_settings.get(self.name, {})
        try:
            inspect.signature(declared.function, annotation_format=Format.STRING).bind(None, **self._arguments)
        except TypeError as error:
            raise ParakhError(f"The step `{self.name}` must take an item and its settings: {error}.") from None

    def measured_with(self) -> object:
        return _code_of(self._function), self._arguments, self._is_declared and repr(self.fields)

    def select(self, item: Item) -> dict[str, Any] | None:
        if item.reason:
            return None
        return {name: getattr(item, name) if is_attribute(name) else item.added.get(name) for name in self.inputs}

    def measure(self, inputs: list[dict[str, Any]]) -> list[Findings]:
        return [self._findings(self._function(ItemView(self.name, values), **self._arguments)) for values in inputs]

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        for findings, _ in results.values():
            for name in findings.keys() - {"drop", "error"}:
                self._check(corpus, name, findings[name])
        corpus.added.declare(self.name, replace(corpus.added.declarations[self.name], fields=dict(self.fields)))
        super().commit(corpus, items, results)

    def __getstate__(self) -> dict[str, Any]:
        """A worker cannot import a file in the workspace, so it is sent the function itself."""
        import cloudpickle

        module = inspect.getmodule(self._function)
        if module and module.__name__ != "__main__" and not Path(module.__file__ or "").is_relative_to(sys.prefix):
            cloudpickle.register_pickle_by_value(module)
        return self.__dict__ | {"_function": cloudpickle.dumps(self._function)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        import cloudpickle

        self.__dict__.update(state, _function=cloudpickle.loads(state["_function"]))

    def _findings(self, returned: object) -> Findings:
        if returned is None or isinstance(returned, str):
            return {"drop": returned or None}
        if not isinstance(returned, Mapping):
            kind = type(returned).__name__
            raise ParakhError(f"The step `{self.name}` returned a {kind}. Return fields, a reason to drop, or None.")
        # NumPy's numbers and arrays become Python's.
        return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in returned.items()}

    def _check(self, corpus: Corpus, name: str, value: object) -> None:
        """A function that declares nothing has its fields' types taken from their values."""
        known = self.fields.get(name)
        if not known and (self._is_declared or not corpus.added.is_free(name, self.name)):
            problem = "which it does not declare" if self._is_declared else "which is already the name of a field"
            raise ParakhError(f"The step `{self.name}` returned `{name}`, {problem}.")
        if value is None or value == [] or (known and _fits(value, known.type)):
            return
        fitting = [type_ for type_ in TYPES.values() if _fits(value, type_)]
        if self._is_declared or not fitting or (known and (known.type, fitting[0]) != (int, float)):
            wanted = next(text for text, type_ in TYPES.items() if type_ == known.type) if known else "plain value"
            raise ParakhError(f"The step `{self.name}` returned {value!r:.60} for `{name}`, which is no {wanted}.")
        self.fields = {**self.fields, name: Field(f"From the step `{self.name}`.", fitting[0], from_text=True)}


def _fits(value: object, type_: Any) -> bool:
    if inner := Field(type=type_).element:
        return isinstance(value, list | tuple) and all(_fits(one, inner.type) for one in value)
    return type(value) is type_ or (type_ is float and type(value) is int)


def _code_of(function: StepFunction) -> list[str]:
    """Changes when the function, or anything else in its file, is edited."""
    code = getattr(function, "__code__", None)
    plain = (str, int, float, bool, tuple, type(None))
    values = [
        *(code.co_consts if code else ()),
        *(cell.cell_contents for cell in getattr(function, "__closure__", None) or ()),
    ]
    found = [code.co_code.hex() if code else "", *(repr(value) for value in values if isinstance(value, plain))]
    for owner in (function, inspect.getmodule(function)):
        with suppress(OSError, TypeError):  # it was typed at a prompt
            found.append(inspect.getsource(owner))  # type: ignore[arg-type]
    return found
