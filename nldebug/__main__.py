"""Where the `nldebug` command starts."""

import os
import signal

from nldebug import gc_policy, restarting
lazy from nldebug import cli


def _leave(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(130)


def main() -> None:
    # Until a command has something to lose, and after it. An exception would show a traceback.
    for each in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, _leave)
    restarting.fix_hash_seed()
    # What is imported lives for good, so looking for garbage in it only slows the start.
    with gc_policy.suspended():
        command = cli.build_command()
        gc_policy.freeze()
    cli.main(command)


if __name__ == "__main__":
    main()
