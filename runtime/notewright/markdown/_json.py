"""The values that notes, inputs and results hold."""

from typing import Any, TypeAlias

#: Text, a number, a boolean, None, or a list or a map of these. Schemas say which, so the type
#: checker is not asked to: it would have every use narrow what a validator has checked already.
Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Json]
