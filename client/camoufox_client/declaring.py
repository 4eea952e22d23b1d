"""The pieces from which `methods.py` declares each method and its arguments."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, Self, TypeVar, overload

import msgspec
from msgspec import Meta, Struct

from camoufox_client.wire import Result

if TYPE_CHECKING:
    from inspect import Signature

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


class Params(Struct, rename="camel", forbid_unknown_fields=True):
    """A method's arguments. Only the daemon checks their values."""

    def to_wire(self) -> dict[str, Any]:
        return dict(zip(self.__struct_encode_fields__, msgspec.structs.astuple(self), strict=True))


class Argument(Struct, kw_only=True):
    """One field of a `Params`. Its `about` gives the description, and the fields after that."""

    name: str
    wire_name: str
    # Without its `| None`.
    type: msgspec.inspect.Type
    required: bool
    default: Any
    description: str
    # The description in the MCP tool, whose words a model pays for in every request. "" is none.
    for_model: str
    # Whether the MCP tool offers it, and what to add to its schema there.
    is_for_model: bool = True
    json_schema: dict[str, Any] = {}
    # For the command line.
    metavar: str | None = None
    alias: str | None = None
    positional: bool = False
    # These are offered, but not enforced.
    choices: tuple[str, ...] = ()


def about(description: str, **options: Any) -> Meta:
    """Describes one argument. The options are fields of `Argument`."""
    return Meta(description=description, extra={"for_model": description, **options})


@cache
def arguments_of(params: type[Params]) -> list[Argument]:
    """Positional arguments come first, then inherited ones, then the class's own."""
    info = msgspec.inspect.type_info(params)
    assert isinstance(info, msgspec.inspect.StructType)
    own = vars(params).get("__annotations__", {})
    arguments = [_argument(field) for field in info.fields]
    return sorted(arguments, key=lambda each: (not each.positional, each.name in own))


def _argument(field: msgspec.inspect.Field) -> Argument:
    described = field.type
    assert isinstance(described, msgspec.inspect.Metadata), f"{field.name} lacks `about`"
    kind = described.type
    if isinstance(kind, msgspec.inspect.UnionType):
        kind = kind.types[0]
    argument = Argument(
        name=field.name,
        wire_name=field.encode_name,
        type=kind,
        required=field.required,
        default=field.default,
        description=(described.extra_json_schema or {})["description"],
        **(described.extra or {}),
    )
    if isinstance(kind, msgspec.inspect.LiteralType):
        argument.choices = tuple(map(str, kind.values))
    return argument


class Awaited:
    """Marks the client whose methods are coroutines."""


class Method(Generic[P, R]):
    """A public method. A type checker takes the clients' signature from its `Params` class."""

    def __init__(
        self,
        params: Callable[P, Params],
        result: type[R],
        *,
        summary: str,
        examples: list[str],
        tool: str | None = None,
        effect: Literal["reads", "creates", "changes", "closes"] = "reads",
    ) -> None:
        """`summary` and `examples` are for the command. `tool` describes it to MCP, if offered."""
        assert isinstance(params, type)
        self.params: type[Params] = params
        self.result = result
        self.summary = summary
        self.examples = examples
        self.tool = tool
        self.effect = effect

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.attribute = attribute
        self.name = attribute.removeprefix("_")

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Awaited, owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[P, R]: ...
    def __get__(self, client: object, owner: type) -> Any:
        # The overloads are for type checkers. Each client puts a real function in this place.
        return self


class LazySignature:
    """As a function's `__wrapped__`, this gives it the signature of a `Params` class.

    Building the signatures up front would slow every import.
    """

    def __init__(self, params: type[Params], *, without: str = "") -> None:
        self._params = params
        self._without = without

    @property
    def __signature__(self) -> Signature:
        from inspect import Parameter, Signature, signature

        fields = signature(self._params).parameters.values()
        kept = [field for field in fields if field.name != self._without]
        return Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *kept])
