"""Validation against the package's JSON Schemas, in words that a newcomer can act on."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any

from vault_tool.shipped import shipped

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_SHAPES = {
    "array": "a list, like [a, b]",
    "string": "text",
    "object": "`key: value` lines",
    "boolean": "true or false",
}


def problems(kind: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each way that ``value`` breaks the schema, with the top-level key that it concerns."""
    for error in _validator(kind).iter_errors(value):
        key = str(error.path[0]) if error.path else ""
        schema: Any = error.schema
        found: Any = error.instance
        match error.validator:
            case "additionalProperties":
                for name in sorted(set(found) - set(schema["properties"])):
                    near = get_close_matches(name.lower(), schema["properties"], 1)
                    hint = f"; did you mean `{near[0]}`?" if near else ""
                    yield name, f"unknown key `{name}`{hint}"
            case "required":
                missing = [f"`{name}`" for name in schema["required"] if name not in found]
                yield key, f"missing {', '.join(missing)}"
            case "enum":
                yield key, f"`{key}` must be one of {', '.join(map(str, schema['enum']))}"
            case "type":
                yield key, f"`{key or kind}` must be {_SHAPES.get(schema['type'], schema['type'])}"
            case "pattern":
                yield key, f"`{key}` must be {schema['description']}"
            case "maxLength":
                yield key, f"`{key}` is longer than {schema['maxLength']} characters"
            case _:
                yield key, f"`{key or kind}`: {error.message}"


@cache
def _validator(kind: str) -> "Validator":
    from jsonschema import Draft202012Validator  # slow to import, and most runs hit the cache

    return Draft202012Validator(json.loads(shipped(f"schemas/{kind}.schema.json").read_bytes()))
