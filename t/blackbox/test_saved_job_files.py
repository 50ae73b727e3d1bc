"""Job files as editors save them, and as people type and paste them."""

import json

from .harness import KIB, Case, brio_only, cases

CLEAN = "[global]\nioengine=psync\nrw=write\n[a]\nfilename=data\nbs=2k\nsize=12k\nend_fsync=1\n"
LONG = 300_000

SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "mark before a comment": "\ufeff; note\n" + CLEAN,
    "two marked files joined": "\ufeff" + CLEAN.replace("[a]", "\ufeff[a]"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": "; note\r" + CLEAN.replace("\n", "\r"),
    "CR twice": CLEAN.replace("\n", "\r\r\n"),
    "no last newline": CLEAN.replace("end_fsync=1\n", "").rstrip(),
    "spaces around =": CLEAN.replace("=", " = "),
    "tabs around =": CLEAN.replace("=", "\t=\t"),
    "space before a unit": CLEAN.replace("2k", "2 k"),
    "tab before a unit": CLEAN.replace("2k", "2\tKB"),
    "spaces in brackets": CLEAN.replace("[", "[ ").replace("]", " ] "),
    "upper case": CLEAN.upper().replace("[A]", "[a]").replace("DATA", "data"),
    "title case": CLEAN.title().replace("[A]", "[a]").replace("Data", "data"),
    "upper case with a suffix": CLEAN.replace("global", "GLOBAL-2"),
    "double quotes": CLEAN.replace("=", '="').replace("\n", '"\n').replace(']"', "]"),
    "single quotes": CLEAN.replace("=", "='").replace("\n", "'\n").replace("]'", "]"),
    "quotes, then a comment": CLEAN.replace("=data", ' = "data"  ; it\'s "new"'),
    "a word for 1": CLEAN.replace("=1\n", "=True\n"),
    "empty description": CLEAN + "description=\n",
    "empty quoted description": CLEAN + 'description=""\n',
    "typography in a description": CLEAN + "description=\u201cfast\u00a0\u2013 new\u201d\n",
    "typography in a comment": CLEAN + "; \u201cfast\u00a0\u2013 new\u201d\n",
    "Latin-1 in a comment": CLEAN + "; caf\udce9\n",
    "long comment": f"; {'x' * LONG}\n{CLEAN}",
    "long description": f"{CLEAN}description={'x' * LONG}\n",
    "long indent": CLEAN.replace("bs=", " " * LONG + "bs="),
}

# Each is the last line of a clean file.
AMBIGUOUS = {
    "bs=4,096": "comma", "bs=8,192": "comma", "bs=65,536": "comma", "bs=262,144": "comma",
    "bs=1,048,576": "comma", "rate_iops=1,500": "comma", "rate_iops=25,000": "comma",
    "rate=1,5m": "comma", "size=12,288": "comma", "runtime=1,5": "comma",
    "bsrange=1k\u20134k": "dash", "hugepage\u2011size=2m": "dash", "nice=\u22125": "dash",
    "verify=sha3\u2013256": "dash", "cpus_allowed=0\u20131": "dash",
    "rw=\u201cwrite\u201d": "curly quote", "ioengine=\u2018psync\u2019": "curly quote",
    "filename=\u201cdata\u201d": "curly quote", "buffer_pattern=\u201cab\u201d": "curly quote",
    "include \u201cother.fio\u201d": "curly quote",
    "size=12\u00a0k": "no-break space", "rw=write\u00a0": "no-break space",
    "filename=\u00a0data": "no-break space", "directory=.\u00a0": "no-break space",
    "percentile_list=50:\u00a099": "no-break space", "filename=data\u200b": "zero-width space",
    "[b]\u00a0": "no-break space", "[\u00a0global]": "no-break space",
    "\u00a0\u00a0bs=4k": "space pasted", "bs\uff1d4k": "not ASCII",
    "rw=\uff52\uff57": "full-width", "bs=\uff14k": "full-width",
}

# A name as it is saved, and as JSON gives it.
AWKWARD_NAMES = {
    "quotes": ('say "hi" \\ it\'s',) * 2,
    "control bytes": ("a\x01\x1b[31m\t\x0b\x7fz",) * 2,
    "semicolons": ("a;b;;c",) * 2,
    "conversions": ("%s%n%d",) * 2,
    "invalid UTF-8": ("caf\udce9 \udcff", "caf\ufffd \ufffd"),
    "a surrogate": ("a\udced\udca0\udc80z", "a\ufffd\ufffd\ufffdz"),
}


class SavedCase(Case):
    def save(self, text, name="job.fio", encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding, "surrogateescape"))

    def assert_clean_job(self):
        (job,) = self.report("job.fio")["jobs"]
        self.assertEqual((job["jobname"], job["write"]["io_bytes"], job["write"]["total_ios"]),
                         ("a", 12 * KIB, 6))
        self.assertEqual(len(self.read("data")), 12 * KIB)


class SameResult(SavedCase):
    @brio_only
    @cases(SAME)
    def test_form(self, _, text):
        self.save(text)
        self.assert_clean_job()

    @brio_only
    @cases(["include my part.fio", 'INCLUDE\t"my part.fio" ; shared'])
    def test_included_file(self, line):
        self.save(f"[a]\r\nfilename=data\r\n{line}\r\n")
        self.save("\ufeffRW = Write\r\nbs = 2 K\r\nsize = '12k'", "my part.fio")
        self.assert_clean_job()

    @cases(["запись", "書き込み", "كتابة", "l\u2019été \u2013 2", "\U0001f4be", "GlobalScan"])
    def test_name_in_any_script(self, name):
        self.save(f"[{name}]\nrw=write\nsize=4k\nfilename={name}.dat\ndescription={name}\n")
        (job,) = json.loads(self.succeed("--output-format=json job.fio").output)["jobs"]
        self.assertEqual((job["jobname"], job["desc"]), (name, name))
        self.assertEqual(len(self.read(f"{name}.dat")), 4 * KIB)

    @cases({"512,512": 512, "128,256": 256, "8, 192": 192, "4k,1k": KIB})
    def test_a_pair_is_not_one_number(self, pair, write_bytes):
        self.save(f"[a]\nioengine=null\nrw=write\nsize=12k\nbs={pair}\n")
        (job,) = self.report("job.fio")["jobs"]
        self.assertEqual(job["write"]["total_ios"], 12 * KIB // write_bytes)


class NamedCause(SavedCase):
    @brio_only
    @cases(AMBIGUOUS)
    def test_line(self, line, cause):
        self.save(f"{CLEAN}{line}\n")
        self.refuse("job.fio", "job.fio:9", cause)

    @brio_only
    @cases(["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
    def test_wide_encoding(self, encoding):
        self.save(CLEAN, encoding=encoding)
        self.refuse("job.fio", "job.fio", "UTF-16", "UTF-8")

    @brio_only
    @cases({"LF": "\n", "CRLF": "\r\n", "CR": "\r"})
    def test_line_number(self, _, end):
        self.save(f"\ufeff{CLEAN}\nbs=4q\n".replace("\n", end))
        self.refuse("job.fio", "job.fio:10: bs=4q")

    @brio_only
    @cases({"rw=": "the choices are", "size=1": "not a unit", "size=1_": "part of a number",
            "[": "does not end with ]", "bs=${": "no closing }", "": "--cmdhelp"})
    def test_long_line_keeps_its_cause(self, start, cause):
        self.save(f"{CLEAN}{start}{'x' * LONG}\n")
        self.refuse("job.fio", "job.fio:9", cause)

    @brio_only
    @cases({"gone.fio": "No such file", "job.fio": "circular", "./other.fio": "circular",
            "link.fio": "circular"})
    def test_include_stops_the_jobs_before_it(self, name, cause):
        self.save(f"{CLEAN}[b]\nstonewall\ninclude {name}\n")
        self.save("include job.fio\n", "other.fio")
        (self.folder / "link.fio").symlink_to("job.fio")
        self.refuse("job.fio", "job.fio:11", cause)


class NamesInReports(SavedCase):
    def output(self, name, flags):
        self.save(f"[{name}]\nioengine=null\nsize=12k\nfilename=data\ndescription=\"{name}\"\n")
        return self.succeed(f"{flags} job.fio").output

    @brio_only
    @cases(AWKWARD_NAMES)
    def test_json(self, _, name, shown):
        (job,) = json.loads(self.output(name, "--output-format=json").decode())["jobs"]
        self.assertEqual(job["jobname"], shown)

    @brio_only
    @cases(AWKWARD_NAMES)
    def test_terse(self, _, name, _shown):
        (plain,) = self.output("plain", "--minimal").splitlines()
        (line,) = self.output(name, "--minimal").decode(errors="replace").splitlines()
        fields = line.split(";")
        self.assertEqual((len(fields), fields[3:6]), (plain.count(b";") + 1, ["0", "0", "12"]))
