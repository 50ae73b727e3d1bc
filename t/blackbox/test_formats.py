"""The normal and terse reports, several formats at once, and where they go."""

import json
import re

from .harness import Case, cases, flags

JOB = flags("ioengine=null rw=randrw size=400k thinktime=500")


def parts(text):
    """The formats in the text, in order."""
    marks = {"terse": r"^\d;fio-", "json": r"^\{$", "normal": r"^a: \(groupid="}
    found = sorted((match.start(), name) for name, mark in marks.items()
                   for match in re.finditer(mark, text, re.M))
    return [name for _, name in found]


def json_part(text):
    return json.loads(re.search(r"^\{$.*^\}$", text, re.M | re.S)[0])


class Choice(Case):
    @cases({
        "": "normal",
        "--output-format=normal": "normal",
        "--output-format=terse": "terse",
        "--minimal": "terse",
        "--output-format=json+": "json",
        "--output-format=normal,json,terse": "terse json normal",
        "--minimal --output-format=json": "json",
        "--output-format=json --minimal": "terse",
    })
    def test_formats(self, line, expected):
        self.assertEqual(parts(self.succeed(f"{line} {JOB}").stdout), expected.split())

    def test_json_beside_normal_can_be_cut_out(self):
        text = self.succeed(f"--output-format=normal,json {JOB}").stdout
        self.assertRegex(text, r"Starting.*\n(.*\n)*\{\n(  .*\n)+\}\n\n")

    @cases(["normal", "terse", "json"])
    def test_output_file(self, form):
        self.write("report", "an earlier report\n" * 9999)
        self.assertEqual(self.succeed(f"--output=report --output-format={form} {JOB}").stdout, "")
        text = self.read("report").decode()
        self.assertEqual(parts(text), [form])
        self.assertNotIn("earlier", text)


class Terse(Case):
    @cases({3: (121, 46), 4: (162, 46), 5: (180, 52)})
    def test_fields(self, version, count, write_start):
        text = self.succeed(f"--output-format=terse,json --terse-version={version} {JOB}").stdout
        fields = text.splitlines()[0].split(";")
        (job,) = json_part(text)["jobs"]
        self.assertEqual(len(fields), count)
        self.assertEqual([fields[0], *fields[2:5]], [str(version), "a", "0", "0"])
        for start, side in (5, job["read"]), (write_start, job["write"]):
            kib, bandwidth, iops, runtime = map(int, fields[start:start + 4])
            self.assertEqual((kib, runtime), (side["io_kbytes"], side["runtime"]))
            self.assertAlmostEqual(bandwidth, side["bw"], delta=1)
            self.assertAlmostEqual(iops, side["iops"], delta=1)
            self.assertAlmostEqual(float(fields[start + 10]), side["clat_ns"]["mean"] / 1000,
                                   delta=0.001)
            self.assertEqual(fields[start + 18],
                             f"50.000000%={side['clat_ns']['percentile']['50.000000'] // 1000}")

    def test_one_line_for_each_job(self):
        lines = self.succeed(f"--minimal {JOB} --numjobs=3").stdout.splitlines()
        self.assertEqual([line[:2] for line in lines], ["3;"] * 3)


class Normal(Case):
    def test_lines_that_scripts_scrape(self):
        text = self.succeed(flags("rw=randrw size=400k ioengine=libaio fsync=8 "
                                  "description=purpose")).stdout
        for pattern in [
            r"^a: \(g=0\): rw=randrw, bs=\(R\) 4096B-4096B, .*ioengine=libaio, iodepth=1$",
            r"^Starting 1 process$",
            r"^a: \(groupid=0, jobs=1\): err= 0: pid=\d+: ",
            r"^  Description  : \[purpose\]$",
            r"^  read: IOPS=[\d.]+k?, BW=[\d.]+[KMG]iB/s \([\d.]+[kMG]B/s\)\([\d.]+KiB/\d+msec\)$",
            r"^  write: IOPS=",
            *(rf"^ +{kind} \([num]sec\): min=\d+k?, max=[\d.]+k?, avg= ?[\d.]+, stdev= ?[\d.]+$"
              for kind in ("slat", "clat", "lat", "sync")),
            r"^    clat percentiles \([num]sec\):\n     \|  1\.00th=\[ *\d+\],",
            r"^  cpu          : usr=[\d.]+%, sys=[\d.]+%, ctx=\d+, majf=\d+, minf=\d+$",
            r"^  IO depths    : 1=[\d.]+%, 2=0\.0%,",
            r"^     issued rwts: total=\d+,\d+,0,\d+ short=0,0,0,0 dropped=0,0,0,0$",
            r"^Run status group 0 \(all jobs\):\n   READ: bw=.*, io=.*, run=\d+-\d+msec$",
            r"^  WRITE: bw=",
        ]:
            self.assertRegex(text, re.compile(pattern, re.M))

    @cases({
        "size=9000k": "9000KiB (9216kB)",
        "size=12m": "12.0MiB (12.6MB)",
        "size=12m significant_figures=2": "12MiB (13MB)",
        "size=12m significant_figures=6": "12288KiB (12583kB)",
        "size=12288000 kb_base=1000": "12.3MB (11.7MiB)",
    })
    def test_units(self, options, expected):
        self.assertIn(f"io={expected},", self.succeed(flags(f"ioengine=null {options}")).stdout)
