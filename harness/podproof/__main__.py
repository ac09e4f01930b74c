import sys

from podproof.cli import main

sys.exit(main())
