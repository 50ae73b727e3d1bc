"""A host's replies are untrusted. Here node2 lies, in one message."""

import errno
import sys
from pathlib import Path
from signal import SIGINT

from .harness import cases, flags
from .harness.hosts import JSON, NODES, NULL, TWO, SshCase, by_host, column

MOCK = Path(__file__).parent / "harness/mock_agent.py"
ESCAPE = r"'mark\x1b[2J\x07\x9b2J'"
JOB = "m['report']['jobs'][0]"


class Replies(SshCase):
    def lie(self, kind, code):
        self.ssh.wrap("node2", sys.executable, "-IS", MOCK, kind, code)

    def test_what_a_login_prints_is_passed_over(self):
        self.ssh.at_login("node2", r"""echo hi >&2; printf 'Welcome\n{}\n[1]\n\377 no newline'""")
        run = self.attempt(f"{JSON} {TWO} " + flags(NULL))
        self.assertEqual((run.status, list(by_host(run.json))), (0, NODES))

    @cases({"hello": "m['new'] = [1]", "result": "line = b'{\"type\": \"new\"}\\n' + real"})
    def test_what_is_unknown_is_passed_over(self, kind, code):
        self.lie(kind, code)
        self.assertEqual(column(self.on_two(NULL), "read", "total_ios"), [100, 100, 200])

    @cases({"another version": ("hello", "m['protocol'] = 99", "version 99"),
            "no version": ("hello", "del m['protocol']", "protocol"),
            "garbage": ("checked", "line = b'\\xff{\\n'", "cannot be read"),
            "warnings as a number": ("checked", "m['warnings'] = 1", "warnings"),
            "an error as a list": ("planned", "m['error'] = []", "failed"),
            "an answer out of turn": ("checked", "m['type'] = 'planned'", "out of turn")})
    def test_before_the_run(self, _, kind, code, cause):
        self.lie(kind, code)
        self.refuse(f"{TWO} " + flags("rw=write size=4k"), "node2", cause)

    @cases({"garbage": "line = b'\\0\\xff\\n'", "a list": "line = b'[]\\n'",
            "cut short": "line = real[:len(real) // 2] + b'\\n'", "none": "line = b''",
            "nested deeply": "line = b'[' * 100000 + b'\\n'",
            "no report": "del m['report']", "no jobs": "m['jobs'] = m['report']['jobs'] = []",
            "a count as text": f"{JOB}['read']['total_ios'] = 'many'",
            "a negative count": f"{JOB}['read']['io_bytes'] = -1",
            "bins as a list": f"{JOB}['read']['clat_ns']['bins'] = [1]",
            "jobs out of step": "m['jobs'] *= 2",
            "a log that it lacks": "m.update(type='log', index=7, data='x')"})
    def test_bad_result(self, _, code):
        """The host has handed in its stage before, and that was sound."""
        self.assert_lost_by("result", code, [100, 100, 200])

    @cases({"no report": "del m['report']", "a number for a job": "m['next_job'] = 1"})
    def test_bad_stage(self, _, code):
        self.assert_lost_by("stage", code, [100, 0, 100])

    def assert_lost_by(self, kind, code, ios):
        self.lie(kind, code)
        run = self.attempt(f"{JSON} {TWO} " + flags(NULL))
        self.assertBetween(run.status, 1, 123)
        self.assertIn("node2", run.stderr)
        self.assertEqual(column(run.json, "error")[:2], [0, errno.EHOSTDOWN])
        self.assertEqual(column(run.json, "read", "total_ios"), ios)

    @cases({"a later barrier": ("arrived", "m['meeting'] = 5"),
            "a pong for no ping": ("arrived", "m.update(type='pong', at_ns=1)"),
            "a plan in mid-run": ("arrived", "m['type'] = 'planned'"),
            "an arrival for a ping": ("pong", "m.update(type='arrived', meeting=0)")})
    def test_out_of_turn(self, _, kind, code):
        self.lie(kind, code)
        run = self.attempt(f"{JSON} {TWO} " + flags(NULL))
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, "node2.*out of turn")
        self.assertEqual(column(run.json, "read", "total_ios"), [0, 0, 0])

    def test_ctrl_c_ends_the_wait_for_a_plan(self):
        self.lie("done planned", "line = b''; open('mute', 'w')")
        run = self.start(f"{JSON} --sweep=bs=4k,8k {TWO} " + flags(NULL))
        self.wait_until((self.home / "mute").exists, "the second point")
        run.send(SIGINT)
        self.assertNotEqual(run.finish().status, 0)
        self.assertRegex(run.stderr, "node2.*signal")
        self.assertEqual(column(run.json, "read", "total_ios"), [100, 100])

    @cases({"release": ("hello", f"m.update(release={ESCAPE}, protocol=2)"),
            "refusal": ("checked", f"m['error'] = {ESCAPE}"),
            "warning": ("checked", f"m['warnings'] = [{ESCAPE}]"),
            "text": ("checked", f"m['text'] = {ESCAPE}"),
            "log": ("planned", f"m['logs'] = [dict(name={ESCAPE}, appends=False)]"),
            "say": ("say", f"m['text'] = {ESCAPE}"),
            "stderr": ("arrived", f"import sys; print({ESCAPE}, file=sys.stderr, flush=True)"),
            "job": ("result", f"{JOB}['jobname'] = {ESCAPE}"),
            "description": ("result", f"{JOB}['desc'] = {ESCAPE}"),
            "error": ("done", f"m['error'] = {ESCAPE}")})
    def test_control_bytes_are_not_shown(self, _, kind, code):
        self.lie(kind, code)
        run = self.attempt(f"{TWO} " + flags("size=4k"))
        self.assertIn("mark", run.stdout + run.stderr)
        self.assertNotRegex(run.stdout + run.stderr, "[\x1b\x07\x9b]")

    @cases(["victim", "../victim", "x.log.node1", "x.log.node2/../victim", "victim%00.log.node2",
            ""])
    def test_a_log_needs_a_logs_name(self, name):
        self.write("victim", "kept")
        self.lie("planned", f"m['logs'] = [dict(name={name!r}, appends=False)]")
        self.refuse(f"{TWO} " + flags(NULL), "node2", "may not write")

    @cases(["../", "home/", "logs/../../", "{}/"])
    def test_a_log_stays_in_the_folder(self, folder):
        (self.folder / "logs").mkdir()
        self.lie("planned", f"m['logs'][0]['name'] = '{folder.format(self._root)}y.log.node2'")
        self.on_two(f"{NULL} write_lat_log=logs/x")
        self.assertEqual(list(self._root.rglob("y.log.node2")), [self.folder / "y.log.node2"])
