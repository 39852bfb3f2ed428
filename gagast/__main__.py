import sys

from gagast.cli.main import main

sys.exit(main())
