"""The `notewright` program."""

import gc


def main() -> None:
    # Most of a command's time is imports, which make no garbage, and then the exit, which need
    # not look for any.
    gc.set_threshold(100_000)
    from notewright_plugins.cli.main import main as run

    try:
        run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
