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
    """ReadCall it once the plan holds the moves and the rewritten links."""

    def leads_elsewhere(target: str, source: str) -> bool:
        old = graph.resolver.resolve(target, source)
        new = after.resolve(target, moves.get(source, source))
        return old is not None and new != moves.get(old, old)

    damaged = [path for path, source in graph.sources.items() if source.fault]
    bases = [path for path in graph.files if path[-5:].lower() == ".base"]
    for kind, paths in (("files that are damaged or not UTF-8", damaged), ("bases", bases)):
        sources = {moves.get(path, path): path for path in paths}
        left = sorted(
            path
            for path, data in call.notes.read_many(list(sources))
            if isinstance(data, bytes)
            and any(leads_elsewhere(target, sources[path]) for target in _targets(data))
        )
        if left:
            call.warn("links_left", f"links in {kind} were left for you to mend: {first_few(left)}")


def _targets(data: bytes) -> Iterator[str]:
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8"
    for found in _LINK_LIKE.finditer(data.decode(encoding, "replace")):
        yield unquote(found[found.lastindex or 0]).strip(" \\")
