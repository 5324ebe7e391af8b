"""`python -m simsets_core` is the `simsets` command."""

import sys

from simsets_core.cli import main

sys.exit(main())
