"""What is printed while jobs run."""

import json
import re
from signal import SIGINT

from .harness import Case, brio_only, cases, flags

PACED = "ioengine=null size=1g time_based rate_iops=100"
PROGRESS = r"Jobs: 1 \(f=\d\).*?: \[R\(1\)\]\[[\d.]+%\]\[r=.*?/s\]\[r=\d+ IOPS\]\[eta [\dhms:]+\]"
PROGRESS += r"(\[lat .*?\])?"


class Progress(Case):
    @cases({"": True, "--eta=auto": True, "--eta=always": False})
    def test_shown(self, flag, terminal):
        run = self.start(f"{flag} " + flags(f"{PACED} runtime=1h"), terminal=terminal)
        run.read_until(PROGRESS + r" *\r(?!\n)")

    @cases({"": False, "--eta=never": True, "--output-format=json": True})
    def test_hidden(self, flag, terminal):
        run = self.succeed(f"{flag} " + flags(f"{PACED} runtime=3500ms"), terminal=terminal)
        self.assertNotIn("Jobs:", run.stdout)

    @brio_only
    @cases({"1": True, "0": False})
    def test_eta_as_a_number(self, value, shown):
        run = self.succeed(f"--eta={value} --eta-interval=100ms " + flags(f"{PACED} runtime=1"))
        self.assertEqual("Jobs:" in run.stdout, shown)

    def test_eta_newline(self):
        run = self.start("--eta=always --eta-newline=1 " + flags(f"{PACED} runtime=1h"))
        run.read_until(PROGRESS + r"[ \r]*\n[\s\S]*Jobs:")


class Status(Case):
    def reports(self, line, last_words):
        """The output of a run that is interrupted once two reports have come down the pipe."""
        run = self.start(f"{line} --status-interval=300ms " + flags(f"{PACED} runtime=1h"))
        run.read_until(re.compile(f"({last_words}.*){{2}}", re.S | re.M))
        early = run.stdout
        run.send(SIGINT)
        run.finish()
        return early

    def assert_cumulative(self, amounts):
        self.assertEqual(amounts, sorted(amounts))
        self.assertGreater(amounts[-1], amounts[0])

    def test_terse(self):
        lines = self.reports("--minimal", "\n").splitlines()[:2]
        self.assert_cumulative([int(line.split(";")[5]) for line in lines])

    def test_json(self):
        documents = re.findall(r"^\{$.*?^\}$", self.reports("--output-format=json", r"^\}$"),
                               re.S | re.M)
        self.assert_cumulative([json.loads(document)["jobs"][0]["read"]["io_bytes"]
                                for document in documents])

    def test_normal(self):
        totals = re.findall(r"issued rwts: total=(\d+)", self.reports("", "READ: bw="))
        self.assert_cumulative([int(total) for total in totals])
