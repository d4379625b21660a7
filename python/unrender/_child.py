"""The command, for the child processes that run a page's scripts. It imports nothing else, so that it starts quickly."""

import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__.removesuffix("_child.py"))
    sys.exit(__import__("_native").command(["unrender", *sys.argv[1:]], []))
