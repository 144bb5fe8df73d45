import sys

from cntk_env.cli import main

sys.exit(main())
