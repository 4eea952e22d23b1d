import sys

from camoufoxd.main import main

sys.exit(main())
