"""The values that notes, inputs and results hold."""

from notewright.markdown import Json, JsonObject

__all__ = ["Json", "JsonObject"]
