"""Where the `nldebug` command starts."""

import sys


def main() -> None:
    try:
        from nldebug import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
