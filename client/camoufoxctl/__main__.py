import sys

from camoufoxctl.main import main

sys.exit(main())
