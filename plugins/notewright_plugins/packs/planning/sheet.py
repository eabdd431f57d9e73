"""A note whose tasks are being added to and changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from notewright.errors import AmbiguousError, Fault, NotFoundError, UnreadableError, nearest
from notewright.markdown import Note, fold
from notewright.plugin import Notes, WriteCall
from notewright_plugins.packs.planning.refusals import invalid
from notewright_plugins.sections import own_text as sections
from notewright_plugins.sections import section_edits
from notewright_plugins.tasks.fields import signifier_in
from notewright_plugins.tasks.line import TaskLine
from notewright_plugins.tasks.lists import place_for_subtask, prefixes_at
from notewright_plugins.tasks.scan import Task, tasks_in
from notewright_plugins.tasks.settings import TaskSettings

if TYPE_CHECKING:
    from notewright_packs.planning import LineEdit
    from notewright_plugins.packs.planning.inputs import Address

ADDRESSES = ("blockId", "line", "task")
_CANDIDATES = 20
_Origins = dict[tuple[str, ...], list[int | None]]
# For each transaction: a note's path and task lines -> the line that each had when it began.
_ORIGINS: WeakKeyDictionary[Notes, _Origins] = WeakKeyDictionary()


@dataclass(eq=False)
class Entry:
    """A task through a call. `origin` is its line at the preview, `before` its text at the call."""

    task: Task
    origin: int | None = None
    before: str | None = None

    @property
    def line(self) -> TaskLine:
        """As the call has left it so far."""
        return self.task.line


class Sheet:
    """A note's tasks, each of which stays the same `Entry` while lines come in above it."""

    def __init__(self, call: WriteCall, note: Note, settings: TaskSettings) -> None:
        self._call, self._settings = call, settings
        self.path = note.path
        self._lines = note.text.split("\n")
        self._note: Note | None = note
        tasks = tasks_in(note, settings)
        self._first_path = call.notes.origin_of(note.path) if tasks else note.path
        self.entries = [
            Entry(task, origin, task.line.text)
            for task, origin in zip(tasks, self._origins(note, tasks), strict=True)
        ]

    @property
    def note(self) -> Note:
        """With the changes so far."""
        if self._note is None:
            self._note = Note(self.path, "\n".join(self._lines))
        return self._note

    def find(self, address: Address, field: str, *, closed: bool = False) -> Entry:
        """The one task that `address` names. Text finds `closed` tasks only if asked to."""
        kinds = [name for name in ADDRESSES if name in address]
        if len(kinds) != 1:
            raise invalid("address", field, f"give exactly one of {', '.join(ADDRESSES)}")
        field = f"{field}.{kinds[0]}"
        if "line" in address:
            found = [entry for entry in self.entries if entry.origin == address["line"]]
            hint = "Lines count from 1 in the file. Read planning_overview again."
            return self._only(found, address["line"], field, hint=hint)
        if "blockId" in address:
            found = self._with_id(address["blockId"].strip().removeprefix("^"))
            return self._only(found, address["blockId"], field)
        text = address["task"]
        if not text.strip():
            raise invalid("address", field, "is blank")
        matches = self._with_text(text)
        if closed:
            return self._only(matches, text, field)
        found = [entry for entry in matches if entry.task.state == "open"]
        hint = (
            "Only done or cancelled tasks have that text: pass include_closed." if matches else ""
        )
        return self._only(found, text, field, noun="open task", hint=hint)

    def has_open_task(self, description: str) -> bool:
        """Whether an open task has exactly this description."""
        return any(
            entry.task.state == "open" and entry.line.description == description
            for entry in self.entries
        )

    def change(self, entry: Entry, line: TaskLine) -> None:
        """Put `line` in the place of the entry's."""
        index = entry.task.number - 1
        self._lines[index] = self._lines[index].replace(entry.line.text, line.text, 1)
        entry.task = replace(entry.task, line=line, state=self._settings.state_of(line.symbol))
        self._note = None

    def add(self, lines: Sequence[TaskLine], heading: str = "", level: int = 0) -> None:
        """At the end of the heading's own text, or of the note."""
        note, section = self._section(heading, level)
        position = section_edits.append_point(note, section)
        lines = list(map(TaskLine.with_prefix, lines, prefixes_at(note, position)))
        line_above = note.line_at(position - 1)
        index = sum(task.number <= line_above for task in tasks_in(note, self._settings))
        added = section_edits.append(note, "\n".join(line.text for line in lines), section)
        self._adopt(added, index, lines)

    def add_under(self, parent: Entry, lines: Sequence[TaskLine]) -> None:
        """After all that the parent holds already."""
        note = self.note
        uses_tabs = self._call.notes.app_settings("app.json").get("useTab") is not False
        last, prefixes = place_for_subtask(note, parent.task, tabs=uses_tabs)
        lines = list(map(TaskLine.with_prefix, lines, prefixes))
        ending = note.newline.removesuffix("\n")
        rows = [*self._lines[:last], *(line.text + ending for line in lines), *self._lines[last:]]
        if last == len(self._lines):  # the note had no final line end
            rows[last - 1] += ending
            rows.append("")
        index = sum(entry.task.number <= last for entry in self.entries)
        self._adopt(Note(self.path, "\n".join(rows)), index, lines)

    def save(self) -> None:
        """Lay the note into the plan, and keep its tasks' origins for later operations."""
        self._call.plan.put(self.note)
        known = _ORIGINS.setdefault(self._call.notes.stored, {})
        key = (self._first_path, *(entry.line.text for entry in self.entries))
        known[key] = [entry.origin for entry in self.entries]

    def edits(self) -> list[LineEdit]:
        """The lines that this call has added or changed."""
        return [
            {
                "note": self.path,
                "line": entry.task.number,
                "before": entry.before,
                "after": entry.line.text,
            }
            for entry in self.entries
            if entry.before != entry.line.text
        ]

    def _only(
        self,
        found: Sequence[Entry],
        wanted: str | int,
        field: str,
        *,
        noun: str = "task",
        hint: str = "",
    ) -> Entry:
        """The one entry that was found. `noun` and `hint` word the error if there is none."""
        if len(found) == 1:
            return found[0]
        if found:
            candidates = [
                Fault("candidate", entry.line.text.strip(), field, self.path, entry.origin)
                for entry in found[:_CANDIDATES]
            ]
            message = f"{field}: {len(found)} tasks in {self.path} fit {wanted!r}"
            raise AmbiguousError(
                message, hint="Give more of the text, or the line.", details=candidates
            )
        if not hint:
            close = nearest(str(wanted), (entry.line.description for entry in self.entries), 3)
            hint = f"Nearest: {'; '.join(close)}" if close else ""
        if self._settings.global_filter:
            hint = f"Only checkboxes with {self._settings.global_filter} are tasks here. {hint}"
        message = f"{field}: no {noun} fits {wanted!r}"
        raise NotFoundError.one("task", message, field=field, path=self.path, hint=hint.strip())

    def _with_id(self, wanted: str) -> list[Entry]:
        """By block id, in any case, else by the id of the Tasks plugin."""
        with_block = [
            entry
            for entry in self.entries
            if entry.line.block_id and entry.line.block_id.lower() == wanted.lower()
        ]
        return with_block or [
            entry for entry in self.entries if entry.line.values.get("id") == wanted
        ]

    def _with_text(self, text: str) -> list[Entry]:
        wanted = _plain(text)
        found = [entry for entry in self.entries if wanted in _plain(entry.line.description)]
        # The text may have been copied from the note, with its checkbox or its fields.
        if not found and (signifier_in(text) or TaskLine.parse(text)):
            return [entry for entry in self.entries if wanted in _plain(entry.line.text)]
        return found

    def _section(self, heading: str, level: int) -> tuple[Note, sections.Section]:
        note = self.note
        section = sections.find_section(note, heading) if heading else sections.whole_body(note)
        if section:
            return note, section
        self._call.warn("section_added", section_edits.missing_section_warning(note, heading))
        return section_edits.add_section(note, heading, level)

    def _adopt(self, note: Note, index: int, lines: Sequence[TaskLine]) -> None:
        """Take `note` as the new text, if it reads as the old tasks with `lines` at `index`."""
        tasks = tasks_in(note, self._settings)
        expected = [entry.line.text for entry in self.entries]
        expected[index:index] = (line.text for line in lines)
        if [task.line.text for task in tasks] != expected:
            message = "a task added there would not be read as one"
            hint = "Close the code block or the comment that is open at that place."
            raise UnreadableError.one("not_a_task", message, path=self.path, hint=hint)
        self.entries[index:index] = map(Entry, tasks[index : index + len(lines)])
        for entry, task in zip(self.entries, tasks, strict=True):
            entry.task = task
        self._note, self._lines = note, note.text.split("\n")

    def _origins(self, note: Note, tasks: Sequence[Task]) -> Sequence[int | None]:
        """Earlier operations of the transaction may have moved and reworded the tasks."""
        view = self._call.notes.stored
        texts = [task.line.text for task in tasks]
        known = _ORIGINS.get(view, {}).get((self._first_path, *texts))
        if known is not None:
            return known
        stored = view.note(self._first_path)
        old = tasks_in(stored, self._settings) if stored and stored.text != note.text else tasks
        if [task.line.text for task in old] == texts:
            return [task.number for task in old]
        # Another kind of edit changed them: only a line that is the same, and alone, is sure.
        then = Counter(task.line.text for task in old)
        now = Counter(texts)
        numbers = {task.line.text: task.number for task in old}
        return [numbers[text] if then[text] == now[text] == 1 else None for text in texts]


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
