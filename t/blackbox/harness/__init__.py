"""What the test files import."""

from .case import DATA, Case, flags
from .prerequisites import brio_only, needs
from .tables import cases
from .verifying import VerifyCase

KIB = 1024
MIB = 1024 * KIB
MS = 1_000_000  # in nanoseconds

BLOCKING_ENGINES = ["sync", "psync", "pvsync", "pvsync2", "vsync"]
QUEUED_ENGINES = ["libaio", "io_uring"]
ENGINES = BLOCKING_ENGINES + QUEUED_ENGINES + ["posixaio", "splice"]

__all__ = ["BLOCKING_ENGINES", "DATA", "ENGINES", "KIB", "MIB", "MS", "QUEUED_ENGINES",
           "Case", "VerifyCase", "brio_only", "cases", "flags", "needs"]
