"""A tool is a function. Its docstring and its signature are all that a model or a program is told of it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Generic, NamedTuple, TypeVar, get_type_hints

import msgspec
from msgspec import Meta

from pincite.answering.evidence.handles import Part
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial
from pincite.domain.text import squeeze
from pincite.inference.chat import ToolSchema

T = TypeVar("T")
Text = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Number = Annotated[int, Meta(ge=1, le=1_000_000)]
Name = Annotated[Text, Meta(description="The document's name, or an ending that only one has")]
Scope = Annotated[tuple[Text, ...], Meta(description="Only these documents, folders or globs")]

# They are still checked. Model servers cannot all make a grammar of them.
_UNSAID = ("title", "pattern", "maxLength", "maximum", "default")


class Result(NamedTuple):
    data: object
    """What a program is given, as JSON."""
    parts: Iterable[Part] = ()
    """The same, as a model is shown it."""


def granted(result: T | Denial) -> T:
    if isinstance(result, Denial):
        raise DeniedError(str(result))
    return result


class Tool(Generic[T]):
    """The function's first parameter is what it works with. `in_` stands for `in`, and so for any Python keyword."""

    def __init__(self, function: Callable[..., T]) -> None:
        self.name, self.run = function.__name__.removesuffix("_"), function

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        kinds = get_type_hints(self.run, include_extras=True)
        _, *parameters = inspect.signature(self.run).parameters.values()
        fields: list[Any] = [
            (p.name, kinds[p.name], *([] if p.default is p.empty else [p.default])) for p in parameters
        ]
        return msgspec.defstruct(
            self.name, fields, forbid_unknown_fields=True, rename=lambda name: name.removesuffix("_")
        )

    @cached_property
    def schema(self) -> ToolSchema:
        (whole,), named = msgspec.json.schema_components([self._arguments], ref_template="{name}")
        return ToolSchema(self.name, squeeze(self.run.__doc__ or ""), _plain(whole, named))

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The function's own arguments, with their defaults."""
        try:
            return msgspec.structs.asdict(msgspec.convert(_given(arguments), self._arguments, strict=False))
        except msgspec.ValidationError as error:
            raise UsageError(f"The arguments do not fit `{self.name}`: {error}.") from None


def _given(value: Any) -> Any:
    """Models write null or "" for what they mean to leave out."""
    if isinstance(value, Mapping):
        return {key: _given(inner) for key, inner in value.items() if inner not in (None, "")}
    return list(map(_given, value)) if isinstance(value, list) else value


def _plain(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    """Without references and unions, which several servers and chat templates do not follow."""
    inner = named.get(schema.get("$ref", "")) or next(iter(schema.get("anyOf", ())), None)
    plain = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", *_UNSAID)}
    if "properties" in plain:
        plain["properties"] = {key: _plain(value, named) for key, value in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = _plain(plain["items"], named)
    if "enum" in plain:
        plain["type"] = "string"
    return _plain(inner, named) | plain if inner else plain
