"""The entry point: finding the command, and turning any failure into one clear answer."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn, cast

import click

from notewright.errors import BackendError, Fault, NotewrightError, ValidationError, suggestion
from notewright.plugin import Plugins, entry_points
from notewright_plugins.cli import output
from notewright_plugins.cli.operations import PackGroup
from notewright_plugins.cli.session import Session, shared_options

_OWN_COMMANDS = ("batch", "history", "undo")
_HELP = """Write notes into an Obsidian vault by declared rules, and never harm a byte of yours.

Start with `notewright demo`. For shell completion, add this to ~/.bashrc (or, with zsh_source or
fish_source, to that shell's file):

\b
    eval "$(_NOTEWRIGHT_COMPLETE=bash_source notewright)"
"""


class _Packs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        with suppress(NotewrightError):
            return list(Session.of(ctx).host.packs)
        return sorted(entry_points("packs"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        packs = Session.of(ctx).host.packs
        if cmd_name in packs:
            return PackGroup(packs[cmd_name])
        if not ctx.resilient_parsing:
            close = suggestion(cmd_name, self.list_commands(ctx))
            ctx.fail(f"there is no command or pack {cmd_name!r}{close}")
        return None


class _Root(_Packs):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_commands(), *super().list_commands(ctx)]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "run":
            return _Packs(
                "run", help="Run a pack's operation, whatever its name.", params=shared_options()
            )
        if cmd_name in _OWN_COMMANDS:
            from notewright_plugins.cli.commands.journal import COMMANDS

            return COMMANDS[cmd_name]
        if cmd_name in entry_points("commands"):
            return cast("click.Command", Plugins().command(cmd_name))
        if cmd_name == "trust" and not _is_for_pack(Session.of(ctx), cmd_name):
            from notewright_plugins.cli.commands.trust import trust

            return trust
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in (("Commands", _commands()), ("Packs", _Packs.list_commands(self, ctx))):
            with formatter.section(title):
                formatter.write_dl([(name, self._summary(ctx, name)) for name in names])

    def _summary(self, ctx: click.Context, name: str) -> str:
        try:
            command = self.get_command(ctx, name)
        except NotewrightError as error:
            return f"(unavailable: {error.message})"
        return command.get_short_help_str(limit=66) if command else ""


def _is_for_pack(session: Session, name: str) -> bool:
    """Whether the words are for a user's pack that had this name before our command did."""
    with suppress(NotewrightError):
        if name in session.host.packs:
            own_words = {"--help", *session.host.packs[name].operations}
            return any(
                word in own_words or word.replace("-", "_") in own_words for word in session.words
            )
    return False


def _commands() -> list[str]:
    return sorted({"run", "trust", *_OWN_COMMANDS, *entry_points("commands")})


def root_command() -> click.Command:
    root = _Root("notewright", help=_HELP, params=shared_options())
    return click.version_option(package_name="notewright")(root)


def run(words: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    session = Session()
    session.read_ahead(list(words))
    try:
        status = root_command().main(list(words), "notewright", standalone_mode=False, obj=session)
        return status if isinstance(status, int) else 0
    except click.UsageError as error:
        return _usage(session, error, words)
    except click.Abort:
        click.echo("Nothing was written.", err=True)
        return 1
    except NotewrightError as error:
        return _failed(session, error)
    except OSError as error:
        return _failed(session, BackendError(str(error)))
    except Exception as error:
        if os.environ.get("NOTEWRIGHT_DEBUG"):
            raise
        hint = "This is a bug. Set NOTEWRIGHT_DEBUG=1 for its traceback."
        return _failed(session, BackendError(f"{type(error).__name__}: {error}", hint=hint))
    finally:
        session.close()


def _usage(session: Session, error: click.UsageError, words: Sequence[str]) -> int:
    message = error.format_message()
    refusal = ValidationError(message, details=[Fault("usage", message)])
    try:
        Plugins().mask_error(refusal, words)
    except NotewrightError as failure:  # the message may echo a secret, so it is not shown
        return _failed(session, failure)
    if session.wants_json:
        output.print_json(refusal.to_json())
    elif isinstance(error, click.exceptions.NoArgsIsHelpError):
        error.show()
    else:
        click.UsageError(refusal.message, error.ctx).show()
    return 2


def _failed(session: Session, error: NotewrightError) -> int:
    if session.wants_json:
        output.print_json(error.to_json())
    else:
        output.print_error(error)
    return 1


def main() -> NoReturn:
    streams: list[Any] = [sys.stdout, sys.stderr]
    for stream in streams:
        with suppress(
            AttributeError
        ):  # a console that cannot show a character must not fail a write
            # Windows gives a pipe its legacy code page, and hooks and agents read UTF-8.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.exit(run([_as_utf8(word) for word in sys.argv[1:]]))


def _as_utf8(word: str) -> str:
    """In an ASCII locale, Python hands over the bytes of UTF-8 text as escapes."""
    if sys.getfilesystemencoding() == "ascii":
        with suppress(UnicodeError):
            return os.fsencode(word).decode()
    return word
