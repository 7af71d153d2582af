"""Where the sample tables, articles and cases lie: in $SKEP_SHARED, or else beside the checkout."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("SKEP_SHARED", Path(__file__).resolve().parents[3] / "shared"))
