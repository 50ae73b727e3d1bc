"""The base of the tests of verify, which all read brio's part of the report."""

import errno
import os

from .case import DATA, Case, flags, steady_findings
from .prerequisites import require


class Outcome:
    """One run. verifies has an entry for each job, and failures gathers those of them all."""

    def __init__(self, run):
        self.run = run
        self.jobs = run.json["jobs"]
        self.verifies = run.json["brio"]["verify"]
        self.failures = [failure for verify in self.verifies for failure in verify["failures"]]
        self.findings = {finding["id"]: finding for finding in steady_findings(run.json["brio"])}
        self.verdicts = [(failure["verdict"], failure["offset"]) for failure in self.failures]
        self.cannot_see = " ".join(self.verifies[0]["cannot_see"])
        self.written = sum(verify["written_bytes"] for verify in self.verifies)
        self.verified = sum(verify["verified_bytes"] for verify in self.verifies)

    def blames(self, file, offset):
        return any(os.path.basename(failure["file"]) == file
                   and 0 <= offset - failure["offset"] < failure["length"]
                   for failure in self.failures)


class VerifyCase(Case):
    def setUp(self):
        require("brio")
        super().setUp()

    def passes(self, options):
        outcome = Outcome(self.succeed(f"--output-format=json {flags(options)}"))
        self.assertEqual(outcome.failures, [])
        return outcome

    def fails(self, options):
        """Verify finds a fault, and says so in the status, on stderr and in the report."""
        run = self.attempt(f"--output-format=json {flags(options)}")
        self.assertBetween(run.status, 1, 123)
        outcome = Outcome(run)
        self.assertEqual({job["error"] for job in outcome.jobs} - {0}, {errno.EILSEQ})
        self.assertIn("verify failed", run.stderr)
        self.assertTrue(outcome.failures)
        return outcome

    def patch(self, offset, data, name=DATA):
        with open(self.folder / name, "r+b") as file:
            file.seek(offset)
            file.write(data)

    def flip(self, offset, name=DATA):
        self.patch(offset, bytes([self.read(name)[offset] ^ 1]), name)

    def state(self, name="local-a-0-verify.state"):
        """The numbers in a state file, by name."""
        lines = (self.folder / name).read_text().splitlines()[1:]
        return {key: int(value) for key, value in map(str.split, lines)}
