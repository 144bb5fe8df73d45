"""Moves the user's site-packages behind this environment's, when Python starts.

A numpy or cntk that `pip install --user` left there would otherwise shadow the ones that belong
together. PYTHONNOUSERSITE would do, but it would also break the user's other Python programs.
CNTK_ENV_USER_SITE=1 keeps Python's own order.
"""

import os
import site
import sys

_user_site = getattr(site, "USER_SITE", None)
if _user_site in sys.path and os.environ.get("CNTK_ENV_USER_SITE", "0") in ("", "0"):
    sys.path.remove(_user_site)
    sys.path.append(_user_site)
