"""The commands of the CI recipes run, and write what the recipes collect."""

import re
import shlex
from pathlib import Path

from .harness import Case, brio_only, cases

PAGE = (Path(__file__).parents[2] / "doc/guides/ci.md").read_text()
RECIPES = dict(zip(["GitHub", "GitLab"], re.findall(r"(?s)```yaml\n(.*?)```", PAGE), strict=True))


@brio_only
class Recipes(Case):
    @cases(RECIPES)
    def test_runs(self, _, recipe):
        command = re.search(r"brio (compare.*(\n +--.*)*)", recipe)[1]
        places = {"OLD": "old", "NEW": "new", "GITHUB_STEP_SUMMARY": "summary.md"}
        self.write("bench.fio", "[a]\nsize=4k\ntime_based\nruntime=50ms\nrate_iops=100\n")
        self.write("old/empty", "")
        self.write("new/empty", "")
        line = re.sub(r"\$(\w+)", lambda name: places[name[1]], shlex.join(shlex.split(command)))
        self.assertIn(self.attempt(line).status, (0, 3))
        collected = re.findall(r"(?:path: |paths: \[|junit: )([\w.]+)", recipe)
        self.assertIn("report.html", collected)
        for name in collected + re.findall("summary.md", line):
            self.assertIn(b"read.iops", self.read(name))
