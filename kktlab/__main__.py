"""`python -m kktlab` is the `kktlab` command."""

import sys

from kktlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
