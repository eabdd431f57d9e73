"""Whole processes, against a Python process that does nothing."""

import itertools
import shutil

from measure import BARE_PYTHON, NOTEWRIGHT, medians, process, report, scratch

SURFACE = """\
surface: kind{n}
description: Kind number {n}.
path: kind{n}/{{author|slug}}/{{title|slug}}.md
fields:
  title: {{type: string}}
  author: {{type: string}}
  rating: {{type: integer, minimum: 1, maximum: 5}}
  finished: {{type: string, format: date, key: date finished}}
  shelves: {{type: array, items: {{type: string}}, merge: union}}
required: [title, author]
idempotency: merge
gates: [secrets]
"""

with scratch() as folder:
    (folder / "vault/.obsidian").mkdir(parents=True)
    research = (NOTEWRIGHT, "--vault", folder / "vault", "research")
    process(*research, "init")()
    numbers = itertools.count()

    def write_fact():
        fact = ("--entity", f"Entity {next(numbers)}", "--predicate", "size", "--value", "small")
        process(*research, "write-fact", *fact, "--source-url", "https://example.com")()

    report("research write-fact", *medians(write_fact, process(*BARE_PYTHON), rounds=21), 20)

    specs = folder / "project/spec/shelf"
    specs.mkdir(parents=True)
    (folder / "project/notewright.toml").touch()
    for n in range(25):
        (specs / f"kind{n}.yaml").write_text(SURFACE.format(n=n))

    def generate():
        shutil.rmtree(folder / "project/generated", ignore_errors=True)
        process(NOTEWRIGHT, "generate", "--project", folder / "project")()

    report("generate 25 surfaces", *medians(generate, process(*BARE_PYTHON), rounds=7), 120)
