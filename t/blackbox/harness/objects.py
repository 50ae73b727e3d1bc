"""What the tests of ioengine=http share: the faults to put into an object, and a failed run."""

import random

from .case import flags
from .servers import ServerCase

VERDICTS = {"bit": "corrupt", "missing": "lost", "empty": "lost", "old": "stale",
            "other": "misdirected", "half": "torn"}


def damaged(fault, old, new, other):
    """The bytes of an object of 4 KiB after the fault, or None if it is gone."""
    return {"bit": new[:3000] + bytes([new[3000] ^ 1]) + new[3001:], "missing": None, "empty": b"",
            "old": old, "other": other, "half": new[:2048] + old[2048:]}[fault]


def noise(size):
    return random.Random(size).randbytes(size)


class ObjectCase(ServerCase):
    def breaks(self, options, *mentions):
        """The command fails, with each text on stderr."""
        run = self.attempt(f"--output-format=json {flags(options)}")
        self.assertBetween(run.status, 1, 123)
        for text in mentions:
            self.assertIn(text, run.stderr)
        return run
