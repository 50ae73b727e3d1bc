"""What each release wrote still opens, alone and beside the results of other releases."""

import json
import shutil
from pathlib import Path

from .harness import KIB, Case, brio_only, cases, needs

SAMPLES = Path(__file__).parents[1] / "samples"
OLD, NEW = SAMPLES / "release-0.1.0", SAMPLES / "release-0.2.0"


@brio_only
@needs("Jansson")
class Results(Case):
    @cases({"0.1.0": (OLD / "run.json", "db"), "run": (NEW / "run.json", "db"),
            "tree": (NEW / "tree.json", "stat"), "check": (NEW / "check.json", "inconclusive"),
            "peak": (NEW / "peak.json", "peak")})
    def test_report(self, _, path, word):
        self.assertIn(word, self.attempt(f"report {path} --html=page.html").stdout)
        self.assertIn(word, self.read("page.html").decode())

    def test_compare(self):
        old, new = (json.loads((folder / "run.json").read_text())["jobs"][0]["read"]["iops"]
                    for folder in (OLD, NEW))
        run = self.succeed(f"compare {OLD}/run.json {NEW}/run.json --trust-single-runs "
                           "'--fail-if=iops<-99%'")
        self.assertIn(f"{(new / old - 1) * 100:+.1f}%", run.stdout)
        self.assertIn("The programs differ", run.stdout)
        self.assertNotIn("environments differ", run.stdout)

    def test_trend(self):
        for number, folder in enumerate([OLD] * 3 + [NEW] * 3):
            shutil.copy(folder / "run.json", self.folder / f"{number}.json")
        run = self.attempt("trend . --output-format=json")
        self.assertEqual(len(run.json["brio"]["trend"]["results"]), 6)
        self.assertIn("brio-0.1.0 to fio-3.41-brio-0.2.0", run.stdout)


@brio_only
class Traces(Case):
    def test_version_2(self):
        job = self.job(f"read_iolog={SAMPLES}/journal-2.iolog")
        self.assertEqual([job[kind]["total_ios"] for kind in ("read", "write", "sync")], [1, 2, 1])
        self.assertEqual(self.sizes(), {"journal.dat": 1536})

    def test_from_brio_record(self):
        job = self.job(f"read_iolog={NEW}/recorded.iolog")
        self.assertEqual([job[kind]["total_ios"] for kind in ("write", "sync")], [3, 1])
        self.assertEqual(self.sizes(), {"my%20file": 12 * KIB})


@brio_only
class Intervals(Case):
    def test_keys_remain(self):
        def keys(value):
            return {(key, *rest) for key, inner in value.items()
                    for rest in (keys(inner) if isinstance(inner, dict) else [()])}

        self.succeed("--name=db --size=64k --rw=randread --intervals=i")
        self.assertLessEqual(keys(json.loads((NEW / "intervals.jsonl").read_text())),
                             keys(json.loads(self.read("i").splitlines()[0])))
