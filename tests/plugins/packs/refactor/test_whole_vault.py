"""Random reorganisations of a real vault, and one that is killed."""

import json
import posixpath
import random
import re
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from notewright import Vault
from plain_reader import LINK, PlainVault
from support import snapshot, text_of, write_files

CARD = {"type": "file", "file": "Notes/Guide.md", "subpath": "#Sights"}
FOLDERS = ["Attachments", "Categories", "Daily", "Notes", "Templates", "Templates/Bases"]
# The kinds of link and of filter that the real vault happens to lack.
ADDED = {
    "Notes/Guide.md": "# Sights\n[[References/Kyoto]] #places/japan [[#Music]]\n"
    "# Music\n[[Jazz|it]] [map](../Attachments/out-of-control.jpg) #to-read\n",
    "Daily/Plan.md": '---\nup: "[[Guide#Music]]"\n---\n[see](../Notes/Guide.md#Sights)\n'
    '```base\nviews:\n  - filters: file.hasTag("places")\n'
    '  - filters: file.inFolder("References")\n    order: [rating, author]\n```\n',
    "Folders.base": "views:\n" + "".join(f'- filters: file.inFolder("{f}")\n' for f in FOLDERS),
    "Board.canvas": json.dumps({"nodes": [CARD, {"type": "text", "text": "[[Guide#Music]]"}]}),
}


@dataclass
class Step:
    """A call, and what it should do. `before_of` takes the change out of a file's new text."""

    operation: str
    given: dict
    before_of: object
    moves: dict = field(default_factory=dict)
    merged: tuple = ()


def without_targets(text):
    text = re.sub(r'(link\(|inFolder\(|"file": )"[^"]*"', r"\1", text)
    return LINK.sub(lambda found: found[0].replace((found[1] or found[2]).split("#")[0], ""), text)


def rename_tag(chance, vault, fresh):
    tags = {tag.split("/")[0] for path in vault.notes for tag in vault.tags(path)}
    tag = chance.choice([chance.choice(sorted(tags)), "places" if "places" in tags else min(tags)])
    return Step("rename_tag", {"tag": tag.upper(), "to": fresh}, lambda t: t.replace(fresh, tag))


def rename_property(chance, vault, fresh):
    held = [key for each in vault.properties.values() for key, value in each.items() if value]
    key = chance.choice([each for each in held if each != "tags"])
    spelled = re.compile(rf"(?i)\b(?:{key}|{fresh})\b")
    return Step("rename_property", {"property": key, "to": fresh}, lambda t: spelled.sub("", t))


def rename_heading(chance, vault, fresh):
    linked = {each for links in vault.links.values() for each in links if each[1] is not None}
    path, number = chance.choice(sorted(linked))
    old = vault.headings(path)[number]
    given = {"note": path, "heading": old, "to": f"{fresh} too"}
    spelled = re.compile(f"{old}|{fresh} too".replace(" ", "(?: |%20)"))
    return Step("rename_heading", given, lambda text: spelled.sub("", text))


def move_folder(chance, vault, fresh):
    # A folder that leaves another rightly leaves that one's bases too.
    tops = {path.split("/")[0] for path in vault.texts if "/" in path}
    folder = chance.choice(sorted(tops))
    inside = [path for path in vault.texts if path.startswith(f"{folder}/")]
    moves = {path: f"{fresh}/In{path[len(folder) :]}" for path in inside}
    return Step("move_folder", {"folder": folder, "to": f"{fresh}/In"}, without_targets, moves)


def move_note(chance, vault, fresh):
    # Some bases go by a date or the word Template in a name, which a new name would rightly lose.
    linked = [to for links in vault.links.values() for to, _ in links if to]
    path = chance.choice([each for each in linked if not re.search(r"(\d\d|Template)[^/]*$", each)])
    to = posixpath.join(posixpath.dirname(path), f"{fresh} it{posixpath.splitext(path)[1]}")
    return Step("move_note", {"note": path, "to": to}, without_targets, {path: to})


def merge_notes(chance, vault, _fresh):
    in_bases = "".join(text for path, text in vault.texts.items() if path.endswith(".base"))
    names = {path: posixpath.basename(path)[:-3] for path in vault.notes}
    free = [path for path, name in names.items() if name not in in_bases and "Guide" not in name]
    note, into = chance.sample([path for path in free if "```base" not in vault.texts[path]], 2)
    given = {"note": note, "into": into}
    return Step("merge_notes", given, without_targets, {note: into}, (note, into))


def set_properties(chance, _vault, fresh):
    given = {"where": {"file.size": {"gt": chance.randrange(200, 500)}}, "set": {fresh: 1}}
    added = re.compile(rf"\A---\n{fresh}: 1\n---\n|{fresh}: 1\n")
    return Step("set_properties", given, lambda text: added.sub("", text))


OPERATIONS = [
    rename_tag,
    rename_property,
    rename_heading,
    move_folder,
    move_note,
    merge_notes,
    set_properties,
]


def check_links(step, before, after):
    for source, links in before.links.items():
        wanted = [(step.moves.get(to, to), heading) for to, heading in links]
        found = after.links[step.moves.get(source, source)]
        if source in step.merged:
            assert {to for to, _ in wanted} <= {to for to, _ in found}
        else:
            assert found == wanted, source


def check_bases(step, before, after):
    for (base, number, this), rows in before.items():
        if this in step.merged:
            continue
        found = after[step.moves.get(base, base), number, step.moves.get(this, this)]
        kept = {row: cells for row, cells in rows.items() if row not in step.merged}
        wanted = {step.moves.get(row, row): cells for row, cells in kept.items()}
        assert {r: c for r, c in found.items() if r not in step.merged} == wanted, (base, number)


def check_bytes(step, before, after):
    files = {path: data for path, data in before.items() if data is not None}
    present = {path for path, data in after.items() if data is not None}
    trashed = {f".trash/{posixpath.basename(path)}" for path in step.merged[:1]}
    assert present == {step.moves.get(path, path) for path in files} | trashed
    assert all(after[path] == before[step.merged[0]] for path in trashed)
    for path, data in files.items():
        now = after[step.moves.get(path, path)]
        if now != data and path not in step.merged:
            assert step.before_of(now.decode()) == step.before_of(data.decode()), path
    assert step.given.get("folder") not in after


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_links_and_bases_survive_any_sequence_and_undo_restores_every_byte(kepano, seed):
    write_files(kepano, ADDED)
    chance, vault = random.Random(seed), Vault.open(kepano)
    files = snapshot(kepano)
    plain = PlainVault(files)
    views = plain.views()
    assert sum(bool(rows) for rows in views.values()) > 50
    history = []
    chosen = OPERATIONS + chance.choices(OPERATIONS, k=2)
    for number, make in enumerate(chance.sample(chosen, len(chosen))):
        step = make(chance, plain, f"zq{number}x")
        print(step.operation, step.given)
        pack = "notes" if step.operation == "move_note" else "refactor"
        result = vault.run(pack, step.operation, step.given, execute=True)
        history.append((result.id, files))
        new_files = snapshot(kepano)
        new_plain = PlainVault(new_files)
        new_views = new_plain.views()
        check_links(step, plain, new_plain)
        check_bases(step, views, new_views)
        check_bytes(step, files, new_files)
        files, plain, views = new_files, new_plain, new_views
    for entry, earlier in reversed(history):
        vault.undo(entry)
        assert snapshot(kepano) == earlier


RENAMER = """
import itertools, sys
from notewright import Vault
from notewright_plugins.backends.file import FileBackend

write, written = FileBackend.write, itertools.count(1)

def write_and_tell(*arguments):
    write(*arguments)
    if next(written) == int(sys.argv[2]):
        print(flush=True)
        if int(sys.argv[2]) == 1000:
            sys.stdin.read()

FileBackend.write = write_and_tell
Vault.open(sys.argv[1]).run("refactor", "rename_tag", {"tag": "tea", "to": "chai"}, execute=True)
"""


@pytest.mark.parametrize(("written", "tag"), [(300, "tea"), (1000, "chai")])
def test_a_rename_in_1000_notes_that_is_killed_ends_all_old_or_all_new(root, written, tag):
    def notes(name):
        return {f"{n % 10}/{n}.md": f"---\ntags: [{name}]\n---\n#{name} {n}\n" for n in range(1000)}

    write_files(root, notes("tea"))
    command = [sys.executable, "-c", RENAMER, root, str(written)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as renamer:
        try:
            assert renamer.stdout.readline()
        finally:
            renamer.kill()
    assert "chai" in text_of(root / "0/0.md")
    assert Vault.open(root).run("notes", "read_note", {"note": "0/0.md"}).warnings
    files = {path: data.decode() for path, data in snapshot(root).items() if data is not None}
    assert files == notes(tag)
