"""One call's work on tasks: from its input to checked lines in the plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, cast

from notewright.errors import Fault, GateError, ProtectedError, suggestion
from notewright.markdown import wikilink
from notewright.model import is_note
from notewright.plugin import WriteCall
from notewright_plugins.packs.planning import description
from notewright_plugins.packs.planning.dependencies import Dependencies
from notewright_plugins.packs.planning.layout import OWNER_KINDS, Layout
from notewright_plugins.packs.planning.periods import Period
from notewright_plugins.packs.planning.refusals import Refusals, invalid
from notewright_plugins.packs.planning.sheet import Entry, Sheet
from notewright_plugins.tasks import recurrence
from notewright_plugins.tasks.line import TaskLine
from notewright_plugins.tasks.settings import TaskSettings

if TYPE_CHECKING:
    from notewright_packs.planning import LineEdit
    from notewright_plugins.packs.planning.inputs import Address, Changes, NewTask, TaskFields

_PLAIN_FIELDS: Final = ("priority", "start", "scheduled", "due")
_CLOSED = ("done", "cancelled")


class Editor:
    """Faults are gathered in `refusals`; `finish` raises them, or lays the notes into the plan."""

    def __init__(self, call: WriteCall) -> None:
        self.call = call
        self.layout = Layout(call)
        self.refusals = Refusals()
        self.settings = TaskSettings.of(call.notes)
        self._today = call.now.date().isoformat()
        self._sheets: dict[str, Sheet] = {}
        self._dependencies = Dependencies(call, self.settings, self.refusals)

    def sheet(self, address: str) -> Sheet:
        """The note at `address`, with this call's changes so far."""
        note = self.call.notes.find_note(address)
        if note.path not in self._sheets:
            if not self.layout.is_planned(note.path):
                message = "is archived, a template or outside the planned folders; its tasks stay"
                raise ProtectedError.one("unplanned", message, path=note.path)
            self._sheets[note.path] = Sheet(self.call, note, self.settings)
        return self._sheets[note.path]

    def find(self, sheet: Sheet, address: Address, field: str, *, closed: bool = False) -> Entry:
        """As `Sheet.find`. A line number is only safe if the call is pinned to a preview."""
        if "line" in address and self.call.executes_unpinned:
            message = "a task that is addressed by line needs the versions of a preview"
            hint = "Preview the call, then pass its versions or its token."
            self.refusals.add("versions", "versions", message, hint)
        return sheet.find(address, field, closed=closed)

    def new_line(
        self, sheet: Sheet, task: NewTask, field: str, *, scheduled: str | None = None
    ) -> TaskLine:
        """A line for `task`, even a faulty one, so that the rest of the call is checked too."""
        given = cast("TaskFields", dict(task))
        if scheduled:
            given["scheduled"] = scheduled
        text = self._text(given["text"], field) or "?"
        links = [link for link in self._links(given, field) if link not in text]
        line = TaskLine.of(" ".join(["- [ ]", text, *links]), dataview=self.settings.dataview)
        line = description.with_filter(line, self.settings.global_filter)
        if self.settings.stamps_created:
            line = line.with_field("created", self._today)
        line = self._with_fields(sheet, line, given, field)
        if sheet.has_open_task(line.description):
            message = f"{sheet.path} already has an open task {line.description!r}"
            self.call.warn("duplicate_task", message)
        return line

    def change(self, sheet: Sheet, entry: Entry, given: Changes, field: str) -> None:
        """Set what `given` says on one task."""
        line = entry.line
        hidden = line.hidden_fields
        if hidden:
            self.call.warn(
                "hidden_field",
                f"{sheet.path}:{entry.task.number}: {' '.join(hidden)} counts as text, "
                "since what follows hides it from the Tasks plugin",
            )
        text = self._text(given["text"], field) if "text" in given else None
        if text:
            line = description.with_text(line, text, self.settings.global_filter)
        line = self._with_fields(sheet, line, given, field)
        if "blockId" in given:
            line = self._with_block_id(sheet, line, given["blockId"], f"{field}.blockId")
        if given.keys() & {"state", "status"}:
            line = self._with_status(sheet, entry, line, given, field)
        sheet.change(entry, line)

    def link_to(self, path: str, part: str = "") -> str:
        """A wikilink to `path`. `part` starts with its own `#` or `|`."""
        target = self.call.notes.resolver.shortest_target(path)
        if any(char in target for char in "#^[]|\n"):
            raise invalid("link", path, "no link can lead to a note with this name")
        return f"[[{target}{part}]]"

    def finish(self) -> list[LineEdit]:
        """The lines that were added or changed."""
        for sheet in self._sheets.values():
            sheet.save()
        self._dependencies.check()
        self.refusals.raise_any()
        return [edit for sheet in self._sheets.values() for edit in sheet.edits()]

    def _text(self, text: str, field: str) -> str | None:
        fault = description.text_fault(text.strip())
        if fault:
            self.refusals.add("text", f"{field}.text", fault)
            return None
        return text.strip()

    def _links(self, given: TaskFields, field: str) -> list[str]:
        """The link to the task's owner, then its others, each once."""
        links = []
        if given.get("link", "").strip():
            with self.refusals.of(f"{field}.link"):
                owner = self.layout.find_owner(given["link"], OWNER_KINDS, f"{field}.link")
                links.append(self.link_to(owner.path))
        for index, address in enumerate(given.get("links", ())):
            with self.refusals.of(f"{field}.links[{index}]"):
                links.append(self._link(address, f"{field}.links[{index}]"))
        return list(dict.fromkeys(links))

    def _link(self, address: str, field: str) -> str:
        link = wikilink(address) or wikilink(f"[[{address}]]")
        if link is None or not link.target or description.text_fault(f"[[{address}]]"):
            raise invalid("link", field, f"{address!r} is not the name of a note")
        path = self.call.notes.find(link.target, any_file=True)
        part = f"#{link.part}" if link.part and is_note(path) else ""
        if link.text:
            part += f"|{link.text}"
        return self.link_to(path, part)

    def _with_fields(self, sheet: Sheet, line: TaskLine, given: Changes, field: str) -> TaskLine:
        if "size" in given:
            line = description.with_size(line, given["size"])
        if "parent" in given:
            with self.refusals.of(f"{field}.parent"):
                goal = (given["parent"] or "").strip()
                link = self._goal_link(sheet, goal, f"{field}.parent") if goal else None
                line = description.with_parent(line, link)
        values: dict[str, str | None] = {}
        for plain in _PLAIN_FIELDS:
            if plain in given:
                values[plain] = given[plain]
        if "recurrence" in given:
            rule = " ".join((given["recurrence"] or "").split())
            if not rule or recurrence.is_understood(rule):
                values["recurrence"] = rule or None
            else:
                message = f"the Tasks plugin would not follow {rule!r}"
                hint = f"Rules that it follows: {recurrence.EXAMPLES}."
                self.refusals.add("recurrence", f"{field}.recurrence", message, hint)
        values |= self._dependencies.values(line, given, field)
        for name, value in values.items():
            line = line.with_field(name, value)
        return line

    def _with_block_id(self, sheet: Sheet, line: TaskLine, block_id: str, field: str) -> TaskLine:
        if line.block_id == block_id:
            return line
        if line.block_id:
            raise invalid("id", field, f"the task has ^{line.block_id}, which links may lead to")
        if block_id.lower() in sheet.note.markdown.blocks:
            raise invalid("id", field, f"{sheet.path} has a block ^{block_id} already")
        return line.with_block_id(block_id)

    def _goal_link(self, sheet: Sheet, goal: str, field: str) -> str:
        """`goal` is an id, or a link to one. It must be in a plan exactly one level up."""
        period = self.layout.period_of(sheet.path)
        if period is None or not period.parents:
            raise invalid("parent", field, "only a goal in a plan below a year's has a parent")
        target = goal.strip("↑ []").partition("|")[0]
        plan, _, wanted = target.rpartition("#")
        known = self._goals(period.parents)
        for path, block_id in known:
            is_in_plan = not plan or self.call.notes.resolve(plan, sheet.path) == path
            if is_in_plan and block_id.lower() == wanted.removeprefix("^").lower():
                return self.link_to(path, f"#^{block_id}")
        above = " or ".join(parent.name for parent in period.parents)
        close = suggestion(wanted, (block_id for _, block_id in known))
        hint = "Give a goal's blockId. One that has none gets it from update_task."
        raise invalid("parent", field, f"the plan of {above} has no goal {goal!r}{close}", hint)

    def _goals(self, periods: Sequence[Period]) -> list[tuple[str, str]]:
        """The path and block id of each task in these periods' plans that has one."""
        goals = []
        for path in map(self.layout.plan_path, periods):
            if self.call.notes.read(path) is None:
                continue
            for entry in self.sheet(path).entries:
                if entry.line.block_id:
                    goals.append((path, entry.line.block_id))
        return goals

    def _with_status(
        self, sheet: Sheet, entry: Entry, line: TaskLine, given: Changes, field: str
    ) -> TaskLine:
        settings, old = self.settings, entry.task.state
        symbol = self._symbol(given, field)
        state = settings.state_of(symbol)
        if state == old:
            return line.with_symbol(symbol) if "status" in given else line
        if old == "open" and "recurrence" in line.values:
            message = f"{line.description!r} repeats, and cannot be ticked or cancelled here"
            fault = Fault("repeating_tasks.closed", message, field, sheet.path, entry.origin)
            hint = (
                "Tick it in Obsidian, which writes the next occurrence. "
                "To end the habit, also set recurrence to null."
            )
            raise GateError.of([fault], hint=hint)
        if state == "done" and line.values.get("on_completion", "").lower() == "delete":
            self.call.warn(
                "task_kept", f"{line.description!r} was kept; only Obsidian deletes a finished task"
            )
        stamps = {"done": settings.stamps_done, "cancelled": settings.stamps_cancelled}
        for name in _CLOSED:
            if name != state:
                line = line.with_field(name, None)
            elif stamps[name]:
                line = line.with_field(name, self._today)
        return line.with_symbol(symbol)

    def _symbol(self, given: Changes, field: str) -> str:
        statuses = self.settings.statuses
        if "status" not in given:
            symbol = self.settings.symbol_for(given["state"])
            if symbol:
                return symbol
            message = f"the Tasks settings have no status that means {given['state']}"
            raise invalid("state", f"{field}.state", message)
        status = given["status"]
        if status not in statuses or len(status) != 1:
            message = f"the Tasks settings have only {', '.join(map(repr, statuses))}"
            raise invalid("status", f"{field}.status", message)
        if given.get("state", statuses[status]) != statuses[status]:
            raise invalid("status", f"{field}.status", f"{status!r} does not mean {given['state']}")
        return status
