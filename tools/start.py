"""The lbf command, once the workspace is set up."""

import sys

from lbf_cli.main import main

if __name__ == "__main__":
    sys.exit(main())
