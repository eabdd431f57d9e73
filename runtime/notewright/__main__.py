"""The `notewright` command. The command line is a plugin, which the runtime knows only by name."""

from importlib import import_module


def main() -> None:
    """Run the command line, and exit."""
    import_module("notewright_plugins.cli.main").main()


if __name__ == "__main__":
    main()
