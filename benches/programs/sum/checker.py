"""Compares one number, as a testlib checker would."""

import sys
from pathlib import Path

output, answer = (int(Path(name).read_text()) for name in sys.argv[2:4])
sys.exit(output != answer)
