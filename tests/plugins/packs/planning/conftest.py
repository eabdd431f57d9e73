import json
from datetime import datetime

import pytest

from notewright import NotewrightError
from support import snapshot, text_of, write_files

HOME = "2.Areas/Home.md"


class Planner:
    """A planned vault with the area Home, on Thursday 9 January 2031."""

    def __init__(self, vault, root):
        self.vault, self.root = vault, root
        vault._engine.clock = lambda: datetime(2031, 1, 9, 10, 30)
        write_files(root, {"Plans/About.md": "", "1.Projects/About.md": "", HOME: ""})

    def given(self, text, path=HOME):
        write_files(self.root, {path: text})

    def settings(self, **saved):
        self.given(json.dumps(saved), ".obsidian/plugins/obsidian-tasks-plugin/data.json")

    def text(self, path=HOME):
        return text_of(self.root / path)

    def do(self, operation, pack="planning", **given):
        """Previews, sees that nothing was written, and executes with the preview's versions."""
        before = snapshot(self.root)
        preview = self.vault.run(pack, operation, given)
        assert snapshot(self.root) == before
        return self.vault.run(pack, operation, given, execute=True, versions=preview.versions)

    def refused(self, operation, pack="planning", **given):
        before = snapshot(self.root)
        with pytest.raises(NotewrightError) as caught:
            self.vault.run(pack, operation, given, execute=True)
        assert snapshot(self.root) == before
        return caught.value

    def update(self, task, **changes):
        return self.do("update_task", updates=[{"note": HOME, "task": task, "set": changes}])

    def overview(self, period="2031-W02", scope="period", **given):
        given |= {"period": period, "scope": scope}
        return self.vault.run("planning", "planning_overview", given)


@pytest.fixture
def planner(vault, root):
    return Planner(vault, root)
