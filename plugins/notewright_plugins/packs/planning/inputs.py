"""The shapes that several operations' inputs share. Imported for type checking only."""

from typing import TypeAlias

from notewright_packs.planning import (
    AddTasksParent,
    AddTasksTasksItemInput,
    PlanPeriodAdHocItemInput,
    PlanPeriodGoalsItemInput,
    UpdateTaskUpdatesItemSetInput,
)

#: Names one task in a note, by `blockId`, `line` or `task`.
Address: TypeAlias = AddTasksParent
#: What can be set on a task. None removes a field.
Changes: TypeAlias = UpdateTaskUpdatesItemSetInput
#: A task that is to be added.
NewTask: TypeAlias = AddTasksTasksItemInput | PlanPeriodAdHocItemInput | PlanPeriodGoalsItemInput


class TaskFields(Changes, total=False):
    """All that any operation's input can say of a task."""

    link: str
    links: list[str]
    date: str
