"""The `hone` command."""

import os
import signal
import sys

from ._library import COMMAND


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec keeps that
    os.execv(COMMAND, ["hone", *sys.argv[1:]])


if __name__ == "__main__":
    main()
