"""What t/run.py was asked to test, and where."""

import os
import shutil

binary = None
rigs = None
scratch = None

# The fio that blocks are exchanged with. As for `make bench`, FIO may name several.
fio = shutil.which((os.environ.get("FIO", "").split() or ["fio"])[0])

# How long any command or wait may take. Only a hang should reach it.
TIMEOUT_SEC = 60
