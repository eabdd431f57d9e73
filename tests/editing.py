"""Appending to a note while Node saves it in place, for a test and for a benchmark."""

import subprocess
from collections import Counter
from pathlib import Path

from notewright import ConflictError, Vault
from notewright_packs import notes

EDITOR = Path(__file__).parent / "servers/editor.js"


def write_beside_an_editor(root, saves):
    """Counts the saves that were `lost`, our writes that `landed`, and each kind of conflict."""
    note = root / "Draft.md"
    note.write_text("".join(f"Line {number} of a long note.\n" for number in range(500)))
    vault, counts = Vault.open(root), Counter()
    with subprocess.Popen(["node", EDITOR, note, str(saves)], stdout=subprocess.PIPE) as editor:
        editor.stdout.readline()
        while editor.poll() is None:
            try:
                notes.edit_note(vault, note="Draft.md", content="- ours", execute=True)
                counts["landed"] += 1
            except ConflictError as conflict:
                counts[conflict.details[0].code] += 1
        counts["lost"] = int(editor.stdout.read())
    return counts
