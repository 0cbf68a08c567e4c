"""Where the `nldebug` command starts."""

import gc
import sys


def main() -> None:
    try:
        # What is imported lives for good, so looking for garbage in it only slows the start.
        gc.disable()
        from nldebug import cli

        gc.freeze()
        gc.enable()
        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
