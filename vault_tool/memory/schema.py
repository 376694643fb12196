"""Validates against the package's JSON Schemas, in words that a newcomer can act on."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from vault_tool.shipped import shipped

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_TYPE_IN_WORDS = {
    "array": "a list, like [a, b]",
    "string": "text",
    "object": "`key: value` lines",
    "boolean": "true or false",
}


def require_valid(kind: str, value: Any) -> None:
    """Raise ValueError with the first problem, if there is one."""
    for _, message in problems(kind, value):
        raise ValueError(message)


def problems(kind: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield a top-level key and a message for each way that ``value`` breaks the schema."""
    if is_certainly_valid(kind, value):
        return
    for error in _validator(kind).iter_errors(value):
        key = str(error.path[0]) if error.path else ""
        schema: Any = error.schema
        found: Any = error.instance
        match error.validator:
            case "additionalProperties":
                for name in sorted(set(found) - set(schema["properties"])):
                    yield name, _unknown_key_message(name, schema["properties"])
            case "required":
                missing = [f"`{name}`" for name in schema["required"] if name not in found]
                yield key, f"missing {', '.join(missing)}"
            case "enum":
                yield key, f"`{key}` must be one of {', '.join(map(str, schema['enum']))}"
            case "type":
                shape = _TYPE_IN_WORDS.get(schema["type"], schema["type"])
                yield key, f"`{key or kind}` must be {shape}"
            case "pattern":
                yield key, f"`{key}` must be {schema['description']}"
            case "maxLength":
                yield key, f"`{key}` is longer than {schema['maxLength']} characters"
            case _:
                yield key, f"`{key or kind}`: {error.message}"


def is_certainly_valid(kind: str, value: Any) -> bool:
    """Try a value with fastjsonschema, which is quick to import and to run.

    It names only the first problem, so jsonschema has the last word on whatever it refuses.
    """
    try:
        _quick_validator(kind)(value)
    except (ValueError, TypeError):
        return False
    return True


def _unknown_key_message(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # slow to import, and the hook loads this module

    near = get_close_matches(name.lower(), known, n=1)
    if near:
        return f"unknown key `{name}`; did you mean `{near[0]}`?"
    return f"unknown key `{name}`"


@cache
def _validator(kind: str) -> "Validator":
    from jsonschema import Draft202012Validator  # slow to import, and checks are mostly cached

    return Draft202012Validator(_schema(kind))


@cache
def _quick_validator(kind: str) -> Callable[[Any], object]:
    import fastjsonschema

    validate: Callable[[Any], object] = fastjsonschema.compile(_schema(kind), use_default=False)
    return validate


def _schema(kind: str) -> dict[str, Any]:
    return dict(json.loads(shipped(f"schemas/{kind}.schema.json").read_bytes()))
