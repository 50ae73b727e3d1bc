"""The include check passes what the layers allow, and names what they forbid."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import includes

ALLOWED = [
    ("fio.c", "run/supervisor/supervisor.h"),
    ("run/supervisor/run.h", "report/report.h"),
    ("run/worker/verify/verifier.c", "run/worker/worker.h"),
    ("run/worker/worker.c", "job/plan.h"),
    ("run/worker/worker.c", "io_u.h"),
    ("options.c", "job/parse/values.h"),
    ("job/plan/planner.c", "options.h"),
    ("job/plan/planner.c", "engines/registry.h"),
    ("integrity/tag.c", "verify.h"),
    ("verify.c", "crc/crc.h"),
    ("io_u.c", "io_u.h"),
    ("engines/null.c", "ioengine.h"),
    ("engines/null.c", "sys/block.h"),
    ("report/json.c", "result/result.h"),
    ("report/json.c", "lib/base.h"),
]

FORBIDDEN = [
    ("lib/pool.c", "sys/memory.h", "sys is not below lib"),
    ("workload/offsets.c", "options.h", "job/parse is not below workload"),
    ("run/worker/loop.c", "options.h", "never options"),
    ("run/arena.h", "job/plan/plans.h", "never options"),
    ("run/worker/loop.c", "run/findings/findings.h", "run/findings is not below run/worker"),
    ("job/parse/script.c", "job/check/guard.h", "job/check is not below job/parse"),
    ("workload/offsets.c", "result/result.h", "result is not below workload"),
    ("job/plan/planner.c", "report/report.h", "report is not below job"),
    ("run/worker/worker.c", "report/json.h", "report is not below run"),
    ("ioengine.h", "io_u.h", "io_u is not below ioengine"),
    ("report/json.c", "stats/counters.h", "report may include only"),
    ("report/json.c", "job/plan.h", "report may include only"),
    ("engines/null.c", "io_u.h", "engines may include only"),
    ("engines/null.c", "crc/crc.h", "engines may include only"),
    ("lib/pool.c", "pool.h", "path from the root"),
    ("lib/pool.c", "lib/../run/worker.h", "path from the root"),
]


class IncludeDirection(unittest.TestCase):
    def test_allowed(self) -> None:
        for source, header in ALLOWED:
            with self.subTest(source=source, header=header):
                self.assertIsNone(includes.objection(source, header))

    def test_forbidden(self) -> None:
        for source, header, reason in FORBIDDEN:
            with self.subTest(source=source, header=header):
                self.assertIn(reason, includes.objection(source, header) or "")

    def test_a_stray_file_is_named(self) -> None:
        self.assertIn("stray.c: belongs to no module", next(includes.faults("stray.c", "")))

    def test_the_command_fails_with_file_and_line(self) -> None:
        with tempfile.TemporaryDirectory() as root:
            Path(root, "io_u.c").write_text('#include <sys/mman.h>\n# include "options.h"\n')
            done = subprocess.run([sys.executable, includes.__file__, "io_u.c"],
                                  cwd=root, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr,
                         'io_u.c:2: includes "options.h": job/parse is not below io_u\n')
