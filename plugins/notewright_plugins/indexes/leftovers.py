"""Where a move leaves links behind, because the scanner does not read them there."""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from notewright.markdown import Resolver
from notewright.plugin import ReadCall
from notewright_plugins.indexes.graph import Graph
from notewright_plugins.indexes.listing import first_few

_LINK_LIKE = re.compile(
    r"""  \[\[([^\[\]|\#\n]++)
        | \]\(<?([^()<>\#\n]++)
        | [Ll]ink\(\\?(?:"([^"|\#\n]++)|'([^'|\#\n]++))  # in a base
        | "file":\ *+"([^"\n]++)  # in a canvas
    """,
    re.VERBOSE,
)


def warn_of_leftovers(
    call: ReadCall, graph: Graph, moves: Mapping[str, str], after: Resolver
) -> None:
    """Warn of damaged files and of bases with a link that `moves` would break.

    Call it once the plan holds the moves and the rewritten links.
    """

    def leads_elsewhere(target: str, source: str) -> bool:
        old = graph.resolver.resolve(target, source)
        new = after.resolve(target, moves.get(source, source))
        return old is not None and new != moves.get(old, old)

    def warn_of(kind: str, paths: list[str]) -> None:
        old_paths = {moves.get(path, path): path for path in paths}
        left = []
        for path, data in call.notes.read_many(list(old_paths)):
            if not isinstance(data, bytes):
                continue
            if any(leads_elsewhere(target, old_paths[path]) for target in _targets(data)):
                left.append(path)
        if left:
            named = first_few(sorted(left))
            call.warn("links_left", f"links in {kind} were left for you to mend: {named}")

    damaged = [path for path, source in graph.sources.items() if source.fault]
    warn_of("files that are damaged or not UTF-8", damaged)
    bases = [path for path in graph.files if path[-5:].lower() == ".base"]
    warn_of("bases", bases)


def _targets(data: bytes) -> Iterator[str]:
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8"
    for found in _LINK_LIKE.finditer(data.decode(encoding, "replace")):
        yield unquote(found[found.lastindex or 0]).strip(" \\")
