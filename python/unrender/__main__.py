"""The `unrender` command."""

import signal
import sys

from . import _native
from ._input import ITSELF


def main() -> None:
    # Python would hold Ctrl-C back until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["unrender", *sys.argv[1:]], ITSELF))


if __name__ == "__main__":
    main()
