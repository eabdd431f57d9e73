"""The types that a handler is written against: `<Operation>Input` and `<Operation>Output`."""

import os
import subprocess
import sys

from support import REPOSITORY, write_files

MEETING = """\
surface: meeting
description: A meeting.
path: meetings/{title}.md
idempotency: merge
fields:
  title: {type: string}
  attendees: {type: array, items: {type: string}}
"""
LOG_MEETING = """\
operation: log_meeting
description: Log a meeting.
handler: memory.forget
input:
  title: {type: string}
  attendees: {type: array, items: {type: string}}
  held: {type: string, format: date}
  minutes: {type: integer, default: 30}
  room:
    type: object
    additionalProperties: false
    properties: {booked: {type: string, format: date}}
    required: [booked]
required: [title, attendees]
output:
  type: object
  properties:
    meeting: {type: [string, "null"]}
  required: [meeting]
"""
HANDLER = """\
from typing import assert_type

from notewright import Vault
from own_packs.shelf import LogMeetingInput, LogMeetingOutput, write_meeting


def log_meeting(vault: Vault, given: LogMeetingInput) -> LogMeetingOutput:
    assert_type(given["attendees"], list[str])
    assert_type(given["minutes"], int)
    assert_type(given["held"], str)
    assert_type(given["room"]["booked"], str)
    meeting = write_meeting(vault, title=given["title"], attendees=given["attendees"])
    return {"meeting": meeting.path}
"""


def evaluate(project, expression):
    """What `expression` prints, with the names of the generated pack."""
    program = f"from own_packs.shelf import *\nprint({expression})"
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=project / "generated", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_typed_handler_passes_strict_mypy(make_project):
    project = make_project({"meeting.yaml": MEETING, "log_meeting.yaml": LOG_MEETING})
    write_files(project, {"crm.py": HANDLER})
    folders = os.pathsep.join([str(project / "generated"), str(REPOSITORY / "runtime")])

    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "crm.py"],
        cwd=project,
        env=os.environ | {"MYPYPATH": folders},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout


def test_required_inputs_and_those_with_a_default_are_always_given(make_project):
    project = make_project({"log_meeting.yaml": LOG_MEETING})

    always = evaluate(project, "sorted(LogMeetingInput.__required_keys__)")

    assert always == "['attendees', 'minutes', 'title']"


def test_the_output_is_the_type_of_the_data(make_project):
    project = make_project({"log_meeting.yaml": LOG_MEETING})

    assert evaluate(project, "LogMeetingOutput is LogMeetingData") == "True"


def test_a_class_that_follows_from_the_specs_own_words_keeps_its_name(make_project):
    surface = MEETING.replace("surface: meeting", "surface: log_meeting_input")
    operation = LOG_MEETING.replace("  room:", "  output:")
    project = make_project({"surface.yaml": surface, "log_meeting.yaml": operation})

    assert evaluate(project, "'title' in LogMeetingInput.model_fields") == "True"
    assert evaluate(project, "list(LogMeetingOutput.__annotations__)") == "['booked']"
    assert evaluate(project, "'minutes' in LogMeetingInputFields.__annotations__") == "True"
    assert evaluate(project, "LogMeetingOutputFields is LogMeetingData") == "True"
