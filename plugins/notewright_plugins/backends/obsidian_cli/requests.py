"""A change as the scripts that `obsidian eval` runs: short, one line of ASCII, no escapes."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from notewright.model import folder_of, is_hidden

# Longer command lines have vanished without a word, or hung the app. The rest of the 3,000 bytes
# that are reported to be safe is for the program's path and the vault's name.
_SCRIPT_BYTES = 2600
_FILLED_IN = 100  # room for the deadline, the index, the token, the id and the checksum
_MODULUS = 2**44 - 17  # a prime, so small that JavaScript's arithmetic stays exact
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Step:
    """One call. All but the last of a request only leave a piece of it in the app's memory."""

    request_id: str
    index: int
    piece: str
    action: str

    def script(self, token: str, deadline: float) -> str:
        """Its answer starts with `token`. It does nothing after `deadline`, or if it is garbled."""
        function = Template(_source("frame")).substitute(
            ID=self.request_id,
            INDEX=self.index,
            PIECE=self.piece,
            ACTION=self.action,
            TOKEN=token,
            DEADLINE=int(deadline * 1000),
        )
        return Template(_source("guard")).substitute(
            FUNCTION=function, MODULUS=_MODULUS, CHECKSUM=_checksum(function)
        )

    def withdrawal(self) -> Step:
        """The call that stops this one's request from starting, or else gives its outcome."""
        return Step(self.request_id, 0, "", _source("withdraw"))


@dataclass(frozen=True)
class Request:
    """`script` changes `path` if that still holds `expected`, making the folder of `target`."""

    script: str
    path: str
    expected: bytes | None
    target: str
    details: Mapping[str, str | int | bool]
    data: bytes = b""

    @classmethod
    def write(cls, path: str, data: bytes, expected: bytes | None) -> Request:
        """A new file is sent whole. Of a changed one, only the middle that differs is sent."""
        if expected is None:
            return cls("create", path, None, path, {}, data)
        start = _shared_start(expected, data)
        kept = _shared_start(expected[start:][::-1], data[start:][::-1])
        details = {
            "start": start,
            "end": len(expected) - kept,
            "plain": _is_plain_text(expected) and _is_plain_text(data),
        }
        return cls("replace", path, expected, path, details, data[start : len(data) - kept])

    def steps(self, base: str) -> Iterator[Step]:
        """`base` is the vault's folder as the app spells it."""
        job = {
            "base": base,
            "path": self.path,
            "hash": None if self.expected is None else _hash(self.expected),
            "folder": folder_of(self.target),
            "hidden": is_hidden(self.target),
            **self.details,
        }
        packed = zlib.compress(json.dumps(job).encode() + b"\n" + self.data)
        payload = base64.b64encode(packed).decode()
        request_id = os.urandom(6).hex()
        action = Template(_source("request")).substitute(CHANGE=_source(self.script))
        room = _SCRIPT_BYTES - len(_source("guard")) - len(_source("frame")) - _FILLED_IN
        staged = max(0, len(payload) - (room - len(action)))
        starts = range(0, staged, room)
        for index, start in enumerate(starts):
            yield Step(request_id, index, payload[start : min(start + room, staged)], "'done'")
        yield Step(request_id, len(starts), payload[staged:], action)


@cache
def _source(name: str) -> str:
    lines = (Path(__file__).with_name("scripts") / f"{name}.js").read_text("ascii").splitlines()
    code = " ".join(line.strip() for line in lines if not line.lstrip().startswith("//"))
    return re.sub(r" ?([=,;:?{}()|&]) ?", r"\1", code)


def _hash(data: bytes) -> str:
    return base64.b64encode(hashlib.sha256(data).digest()).decode()


def _checksum(text: str) -> int:
    """As guard.js computes it."""
    total = 0
    for character in text:
        total = (total * 257 + ord(character)) % _MODULUS
    return total


def _shared_start(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other))
    differing = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
    return size - (differing.bit_length() + 7) // 8


def _is_plain_text(data: bytes) -> bool:
    """Whether the app's text functions are sure to keep these bytes."""
    is_utf8 = data.decode(errors="ignore").encode() == data
    return is_utf8 and not data.startswith(_BOM) and b"\r" not in data
