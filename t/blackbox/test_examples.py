"""Every example runs, shortened, and does I/O in each of its jobs."""

import re
from pathlib import Path

from .harness import Case, cases

EXAMPLES = {path.name: path.read_text()
            for path in sorted((Path(__file__).parents[2] / "examples").glob("*.fio"))}
SHORTER = {"runtime": "300ms", "ramp_time": "50ms", "startdelay": "50ms", "size": "4m",
           "io_size": "4m", "offset_increment": "4m", "loops": "2", "nrfiles": "200"}


def shortened(text):
    """It leaves the rules out, since a busy machine may miss any limit."""
    text = re.sub(r"(?m)^(fail_if|limit_source)=.*", "", text)
    return re.sub(rf"^({'|'.join(SHORTER)})=.*", lambda line: f"{line[1]}={SHORTER[line[1]]}",
                  text, flags=re.M)


class Examples(Case):
    @cases(EXAMPLES)
    def test_runs(self, name, text):
        self.assertRegex(text, r"\A[;#] \w", "an example starts by saying what it shows")
        self.assertNotRegex(text, r"(?m)^\s*(filename|directory)\w*\s*=(.*:)?\s*[/.]",
                            "an example stays inside the current folder")
        self.require_implied(text)
        self.write(name, text)
        self.succeed(f"--warnings-fatal --parse-only {name}")
        self.write(name, shortened(text))
        for job in self.report(name)["jobs"]:
            self.assertGreater(job["read"]["total_ios"] + job["write"]["total_ios"], 0)
