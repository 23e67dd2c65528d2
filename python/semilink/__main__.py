"""The `semilink` command."""

import signal
import sys

from . import _core


def main() -> int:
    """Runs the command on the process's arguments, and returns its exit status."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Ctrl-C ends the process at once, as it does the command that Cargo builds.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.command(["semilink", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
