"""What the installed distributions offer under notewright's entry point groups."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import EntryPoint, distributions
from typing import Literal

from notewright.errors import ConfigError

Group = Literal[
    "backends", "gates", "merge_rules", "features", "masks", "handlers", "commands", "packs"
]

_GROUP_PREFIX = "notewright."
#: Built-in packs added after the first release. A user may have had the name first, and keeps it.
_LATER_PACKS = "later_packs"


def entry_points(kind: Group) -> Mapping[str, str]:
    """The modules that installed packages name under `notewright.<kind>`, by name."""
    return {name: offers[0].value for name, offers in _offers(kind).items()}


def targets_of(group: Group, name: str) -> list[str]:
    """The module that each distribution offers under `name`."""
    return list(_by_distribution(_offers(group).get(name, ())).values())


def require_one_offer(group: Group, name: str) -> None:
    """Raises `config` if several distributions offer `name`: either could hide the other's rule."""
    rivals = _by_distribution(_offers(group).get(name, ()))
    if len(rivals) > 1:
        described = [f"{distribution} ({target})" for distribution, target in rivals.items()]
        raise ConfigError(
            f'the {_noun_for(group)} "{name}" is offered by {" and by ".join(described)}',
            hint="Uninstall one of these packages, or have it choose another name.",
        )


def is_later_pack(name: str) -> bool:
    """Whether the only installed pack called `name` is one that gives way to a user's."""
    groups = _groups(tuple(sys.path))
    return name in groups.get(_LATER_PACKS, {}) and name not in groups.get("packs", {})


def _noun_for(group: Group) -> str:
    """What messages call one plugin of this group."""
    return group.removesuffix("s").replace("_", " ")


def _offers(group: Group) -> Mapping[str, Sequence[EntryPoint]]:
    groups = _groups(tuple(sys.path))
    if group == "packs":
        return groups.get(_LATER_PACKS, {}) | groups.get(group, {})
    return groups.get(group, {})


@lru_cache(maxsize=4)
def _groups(search_path: tuple[str, ...]) -> dict[str, dict[str, list[EntryPoint]]]:
    groups: dict[str, dict[str, list[EntryPoint]]] = {}
    for distribution in distributions(path=list(search_path)):
        # An unrelated package's damaged metadata must not stop every call.
        with suppress(OSError, TypeError, ValueError):
            for entry in distribution.entry_points:
                if entry.group.startswith(_GROUP_PREFIX):
                    offers = groups.setdefault(entry.group.removeprefix(_GROUP_PREFIX), {})
                    offers.setdefault(entry.name, []).append(entry)
    return groups


def _by_distribution(offers: Sequence[EntryPoint]) -> dict[str, str]:
    """Of a distribution that is on the path twice, the first counts, as it does for imports."""
    if len(offers) == 1:  # nearly always, and reading a distribution's name is slow
        return {"": offers[0].value}
    targets: dict[str, str] = {}
    for offer in offers:
        targets.setdefault(_distribution_name(offer), offer.value)
    return targets


def _distribution_name(offer: EntryPoint) -> str:
    with suppress(OSError, TypeError, ValueError, KeyError):
        if offer.dist and offer.dist.name:
            return re.sub(r"[-_.]+", "-", offer.dist.name).lower()
    return f"the unnamed package of {offer.value}"
