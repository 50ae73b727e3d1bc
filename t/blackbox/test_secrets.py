"""A secret appears in no output."""

import base64
import contextlib
import signal
from pathlib import Path

from .harness import Case, brio_only, cases, flags, needs
from .harness.hosts import TWO
from .harness.servers import ServerCase, ServerSshCase

SECRET = "Canary7731/x+Y"
# What a server is sent for this password holds it in base64.
TRACES = [b"Canary", b"canary", base64.b64encode(f"me:{SECRET}".encode())[:16]]
S3 = "ioengine=http http_mode=s3 http_host=127.0.0.1:8080 filename=/bucket/o size=16k"
KEYED = f"{S3} http_s3_keyid=id"
# Options, the lines of a job file, and variables.
SOURCES = {
    "flag": (f"http_s3_key={SECRET}", "", {}),
    "job file": ("", f"http_s3_key={SECRET}", {}),
    "quoted": ("", f'http_s3_key = "{SECRET}#1" ; a comment', {}),
    "${KEY}": ("", "http_s3_key=${KEY}", {"KEY": SECRET}),
    "a line in a variable": ("", "${LINE}", {"LINE": f"http_s3_key={SECRET}"}),
    "AWS_*": ("", "", {"AWS_SECRET_ACCESS_KEY": SECRET, "AWS_SESSION_TOKEN": SECRET}),
}
EVERY_REPORT = ("--output-format=normal,terse,json+ --html=out.html --markdown=out.md"
                " --junit=out.xml '--fail-if=write.iops<1' --intervals=out.jsonl"
                " --metrics=out.prom --write_lat_log=out --write_iolog=out.trace")


class SecretCase(Case):
    def assertHidden(self, run, *inputs):
        """In the run's output, and in every file of the scratch folder but the inputs."""
        outputs = {"stdout": run.stdout.encode(), "stderr": run.stderr.encode()}
        outputs.update((str(path), path.read_bytes()) for path in self.folder.rglob("*")
                       if path.is_file() and path.name not in ("job.fio", *inputs))
        self.assertEqual([name for name, data in outputs.items()
                          if any(trace in data for trace in TRACES)], [])
        return run


@brio_only
class Mistakes(SecretCase):
    def refused(self, line, mention):
        self.assertHidden(self.refuse(line, mention))

    @cases({
        f"--http_s3_kye={SECRET}": "did you mean 'http_s3_key'",
        f"--http_s3_key_id={SECRET}": "did you mean 'http_s3_keyid'",
        f"--http_s3_k={SECRET}": "ambiguous",
        f"--http_s3_key{SECRET}": "http_s3_key=VALUE",
        f"--http_s3_key:{SECRET}": "http_s3_key=VALUE",
        f"'--http_s3_key {SECRET}'": "http_s3_key=VALUE",
        f"'--http-s3-key {SECRET}'": "http_s3_key=VALUE",
        f"--http_s3_key= {SECRET}": "empty",
        f"--http_s3_key = {SECRET}": "quote the whole value",
        f"--http_pass=two {SECRET}": "quote the whole value",
        f"--http_pass=two -{SECRET}": "quote the whole value",
        f"--http_pass --{SECRET}": "a value is missing",
        f"'--http_pass=${{{SECRET}'": "no closing }",
        f"--http_pass=\u201c{SECRET}\u201d": "pasted",
        f"\u2013http_pass={SECRET}": "typographic dash",
        f"http_pass={SECRET}": "http_pass is a secret",
        f"AWS_SECRET_ACCESS_KEY={SECRET}": "http_s3_key is a secret",
        f"'--bs=4k --http_pass={SECRET}'": "http_pass is a secret",
        f"'--output=a --http_pass={SECRET}'": "http_pass is a secret",
        f"--http_host=me:{SECRET}@127.0.0.1": "may not hold a password",
        f"--uri=nbd://me:{SECRET}@127.0.0.1": "may not hold a password",
        f"--ioengine=null --size=4k --http_pass={SECRET}": "does not take this option",
        f"--sweep=http_pass={SECRET},b": "http_pass is a secret",
        f"--sweep=a:http_pas={SECRET},b": "http_pass is a secret",
        f"'--sweep=http_pass {SECRET}'": "takes no secret",
        f"compare --a=http_pass=a --b=http_pass={SECRET}": "http_pass is a secret",
        f"compare --b=--http_pass={SECRET}": "http_pass is a secret",
        "'--http_pass=(hidden)'": "give the real value",
    })
    def test_on_the_command_line(self, arguments, mention):
        self.refused(f"--name=a {arguments}", mention)

    @cases({
        f"http_s3_kye={SECRET}": "did you mean 'http_s3_key'",
        f"http_s3_key {SECRET}": "http_s3_key=VALUE",
        f"http_s3_kye {SECRET}==": "http_s3_key=VALUE",
        f"http_s3_key: {SECRET}": "http_s3_key=VALUE",
        f"http_s3_key\u00a0{SECRET}": "http_s3_key=VALUE",
        f"--http_s3_key {SECRET}": "http_s3_key=VALUE",
        f'"http_s3_key": "{SECRET}"': "http_s3_key=VALUE",
        f"aws_secret_access_key = {SECRET}": "http_s3_key=VALUE",
        f"export AWS_SECRET_ACCESS_KEY={SECRET}": "http_s3_key is a secret",
        f"http_s3_key\n{SECRET}": "a value is missing",
        f"http_s3_key=\n{SECRET}": "empty",
        f"http_s3_security_token=first\n{SECRET}==": "join the lines",
        f"http_pass={SECRET}#1": "Quote the value",
        f"http_pass=1;{SECRET}": "Quote the value",
        f"http_user=me http_pass={SECRET}": "http_pass is a secret",
        f"filename=a http_pass={SECRET}#1": "http_pass is a secret",
        f"[b] http_pass={SECRET}": "http_pass is a secret",
        f"ioengine=psync\nhttp_pass={SECRET}": "does not take this option",
    })
    def test_in_a_job_file(self, lines, mention):
        self.write("job.fio", f"[a]\n{lines}\n")
        self.refused("job.fio", mention)

    @needs("the http engine")
    def test_a_job_file_may_follow_a_secret(self):
        self.write("job.fio", "[a]\nioengine=null\nsize=4k\n")
        self.succeed(f"--ioengine=http --http_pass={SECRET} job.fio")


class ServedCase(SecretCase, ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.nginx()

    def arguments(self, options, lines, more=""):
        self.write("job.fio", f"[a]\n{lines}\n")
        return "".join(f"--{option} " for option in f"{KEYED} {options} {more}".split()) + "job.fio"


class Outputs(ServedCase):
    @cases(SOURCES)
    def test_reports_logs_and_states(self, _, options, lines, env):
        job = self.arguments(options, lines, "rw=write verify=crc32c")
        run = self.assertHidden(self.succeed(f"{EVERY_REPORT} {job}", env=env))
        self.assertEqual("(hidden)" in run.stdout, bool(options or lines))
        self.assertLessEqual({"out.html", "out.md", "out.xml", "out.jsonl", "out.prom", "out.trace",
                              "out_lat.1.log", "local-a-0-verify.state"}, set(self.sizes()))

    @cases(SOURCES)
    def test_runs_that_do_no_io(self, _, options, lines, env):
        for flag in ("--dry-run", "--showcmd", "--parse-only"):
            self.assertHidden(self.succeed(f"{flag} {self.arguments(options, lines)}", env=env))

    @cases(["--sweep=bs=4k,8k --repeat=2", "compare --b=bs=8k --pairs=2"])
    def test_studies_and_their_saved_results(self, study):
        job = self.arguments("rw=write", f"http_s3_key={SECRET}")
        self.assertHidden(self.attempt(f"{study} --output-format=json --output=out.json"
                                       f" --html=out.html --markdown=out.md {job}"))
        self.assertHidden(self.succeed("report out.json --html=again.html"))

    @cases({
        "s3": f"{KEYED} http_s3_key={SECRET} http_s3_security_token={SECRET}",
        "webdav": f"{S3} http_mode=webdav http_user=me http_pass={SECRET}",
        "swift": f"{S3} http_mode=swift http_swift_auth_token={SECRET}",
    })
    def test_http_verbose(self, _, options):
        run = self.assertHidden(self.attempt(flags(f"{options} rw=write http_verbose=2")))
        self.assertEqual(run.status, 0)
        self.assertIn("PUT /bucket/o", run.stderr)

    def test_a_server_that_repeats_the_token(self):
        server = self.nginx("location /bucket/ { return 403 '<Error><Code>InvalidToken</Code>"
                            "<Message>$http_x_amz_security_token</Message></Error>'; }")
        run = self.assertHidden(self.attempt(flags(
            f"{KEYED} http_host={server.host} rw=write http_s3_key=key"
            f" http_s3_security_token={SECRET} http_verbose=2")))
        self.assertEqual(run.status, 1)
        self.assertIn("403", run.stderr)


class Hosts(ServedCase, ServerSshCase):
    def command_lines(self):
        lines = []
        for pid in self.processes():
            with contextlib.suppress(OSError):
                lines.append(Path(f"/proc/{pid}/cmdline").read_bytes())
        return lines

    @cases(SOURCES)
    def test_only_the_link_carries_it(self, _, options, lines, env):
        job = self.arguments(options, lines, "rw=write time_based runtime=1h rate_iops=20")
        run = self.start(f"{TWO} --output-format=normal,json --html=out.html {job}", env=env)
        self.wait_until(lambda: len({number for method, _, _, number in self.server.requests()
                                     if method == "PUT"}) > 1, "both hosts' writes")
        others = [line for line in self.command_lines() if b"--client" not in line]
        self.assertTrue(any(b"--agent" in line for line in others))
        self.assertEqual([line for line in others if TRACES[0] in line], [])
        run.send(signal.SIGINT)
        self.assertHidden(run.finish())

    def test_an_error_that_comes_back(self):
        job = self.arguments("", f"http_s3_key={SECRET}", "ioengine=null")
        self.assertHidden(self.refuse(f"{TWO} {job}", "does not take this option"))

    @cases({"ours": "ours", "": "theirs"})
    def test_hosts_use_the_controllers_variables_or_else_their_own(self, key, expected):
        server = self.nginx(f"if ($http_authorization !~ Credential={expected}/) {{ return 403; }}")
        self.ssh.at_login("node2", "export AWS_ACCESS_KEY_ID=theirs AWS_SECRET_ACCESS_KEY=theirs")
        self.succeed(f"{TWO if key else '--client=node2'} "
                     + flags(f"{S3} http_host={server.host} rw=write"),
                     env={"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": key})
