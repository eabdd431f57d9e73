"""`found_by`: a field that the caller leaves out is found by code."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import ClassVar

from notewright.model import Schema, Surface, is_blank
from notewright.plugin import Feature, PendingWrite, SpecValue, WriteCall, hookimpl


class FoundBy(Feature):
    """Its options map each such field to the name of a lookup."""

    options_schema: ClassVar[Schema] = {
        "description": "Fields, each with a lookup that finds its value if the caller gives none.",
        "type": "object",
        "additionalProperties": {"type": "string"},
    }

    def check_spec(self, options: SpecValue, surface: Surface) -> dict[str, str]:
        lookups = {}
        for key, named in options.members().items():
            field, lookup = named.field_name("found_by", key), named.lookup()
            if field and lookup:
                lookups[field] = lookup
        return lookups

    def supplied_fields(self, lookups: Mapping[str, str]) -> Collection[str]:
        return lookups.keys()

    def prepare(
        self, call: WriteCall, write: PendingWrite, lookups: Mapping[str, str]
    ) -> PendingWrite:
        for field, lookup in lookups.items():
            if is_blank(write.given.get(field)):
                find = call.plugins.lookup(lookup, call.pack)
                write = write.with_values(**{field: find(call, call.base)})
        return write


@hookimpl
def notewright_features() -> Mapping[str, Feature]:
    """The feature, by its key in a surface's spec."""
    return {"found_by": FoundBy()}
