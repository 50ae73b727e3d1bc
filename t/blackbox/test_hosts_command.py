"""How hosts are named, and how the job reaches them."""

import os
import shlex

from .faults import shell
from .harness import Case, brio_only, cases, flags, needs, settings
from .harness.hosts import NODES, NULL, TWO, SshCase, by_host, column

JOB = "[{}]\nioengine=null\nsize={}\n"
HOSTS = "# the rack\nnode1  # first\n\n  node2\n"
SHELL_TEXT = "$(touch made) `touch made` 'a\" | touch made & %41 * \\"


def work(report):
    return [(job["hostname"], job["jobname"], job["read"]["io_kbytes"])
            for job in report["client_stats"][:-1]]


@brio_only
@needs("Jansson")
class BeforeSsh(Case):
    """The ssh here only notes its arguments."""

    def setUp(self):
        super().setUp()
        self.write("ssh", 'printf "%s\\n" "$@" >arguments')
        self.rest = "'--ssh-command=sh ssh' " + flags(NULL)

    @cases({"node1": "-- node1", "bench@node1,2222": "-p2222 -- bench@node1",
            "ip:node1": "-- node1", "ip6:::1,22": "-p22 -- ::1"})
    def test_arguments(self, host, expected):
        self.assertEqual(self.attempt(f"--client={host} {self.rest}").status, 1)
        self.assertEqual(self.read("arguments").decode().splitlines(),
                         ["-T", *expected.split(), "'brio' --agent"])

    @cases({"-oProxyCommand=true": "not a host", "me@-v": "not a host", "-l@node1": "not a host",
            "ip:-v": "not a host", "a b": "not a host", "$(true)": "not a host", "": "client",
            "node1:22": "HOST,PORT", "node1,-v": "port", "node1,node2": "--client of its own",
            "node1,8765": "fio's server", "sock:/run/x": "socket", "./none": "No such file"})
    def test_bad_host(self, host, cause):
        self.refuse(f"--client=node1 {shlex.quote('--client=' + host)} {self.rest}", cause)

    @cases({"line 2": b"node1\n-oProxyCommand=true\n", "names no host": b"# none\n",
            "UTF-16": HOSTS.encode("utf-16")})
    def test_bad_host_file(self, cause, data):
        (self.folder / "hosts").write_bytes(data)
        self.refuse(f"--client=hosts {self.rest}", "hosts", cause)

    @cases({"--server": "--client=HOST", "--client=node1 --idle-prof=system": "--idle-prof",
            "--client=node1 --intervals=-": "--intervals", "--remote-config=a.fio": "--client"})
    def test_bad_flag(self, line, cause):
        self.refuse(f"{line} {self.rest}", cause)


class Hosts(SshCase):
    @cases({"CRLF and a BOM": ("\ufeff" + HOSTS.replace("\n", "\r\n")).encode(),
            "no last newline": HOSTS.rstrip().encode()})
    def test_file(self, _, data):
        (self.folder / "hosts.txt").write_bytes(data)
        self.assertEqual(list(by_host(self.report("--client=hosts.txt " + flags(NULL)))), NODES)

    def test_namesakes_add_their_ranks(self):
        report = self.report(f"--client={self.ssh.user}@node1 --client=node2 --client=node1 "
                             + flags("rw=write size=4k"))
        self.assertEqual(list(by_host(report)), ["node1-0", "node2", "node1-2"])
        self.assertEqual(self.at_home(), ["node1-0.a.0.0", "node1-2.a.0.0", "node2.a.0.0"])

    @cases({"~/": "my brio", "./": SHELL_TEXT})
    def test_remote_path_stays_text(self, folder, name):
        (self.ssh.own / "bin/brio").unlink()
        (self.home / name).symlink_to(settings.binary)
        report = self.on_two(NULL, shlex.quote(f"--remote-path={folder}{name}"))
        self.assertEqual(list(by_host(report)), NODES)
        self.assertEqual(self.at_home(), [name])


class Jobs(SshCase):
    def test_a_file_for_each_host(self):
        for name, size in ("all", "4k"), ("x", "8k"), ("y", "12k"):
            self.write(f"{name}.fio", JOB.format(name, size))
        self.assertCountEqual(work(self.report(f"all.fio {TWO} x.fio --client=node3 y.fio")),
                              [("node1", "all", 4), ("node2", "all", 4), ("node3", "all", 4),
                               ("node1", "x", 8), ("node2", "x", 8), ("node3", "y", 12)])

    def test_hosts_with_unequal_numbers_of_stages(self):
        self.write("x.fio", JOB.format("x", "4k"))
        self.write("y.fio", JOB.format("y", "8k") + JOB.format("z", "12k") + "stonewall\n")
        self.assertEqual(work(self.report("--client=node1 x.fio --client=node2 y.fio")),
                         [("node1", "x", 4), ("node2", "y", 8), ("node2", "z", 12)])

    def test_remote_config(self):
        self.write("a.fio", JOB.format("here", "4k"))
        self.write("home/a.fio", JOB.format("there", "8k"))
        self.assertEqual(
            work(self.report("--client=node1 --remote-config=a.fio --client=node2 a.fio")),
            [("node1", "there", 8), ("node2", "here", 4)])

    def test_missing_remote_config(self):
        self.write("a.fio", JOB.format("here", "4k"))
        self.refuse("--client=node1 --remote-config=a.fio", "node1", "a.fio", "No such file")

    def test_includes_and_variables_are_the_controllers(self):
        self.write("jobs/a.fio", "[a]\nioengine=null\ninclude more.fio\n")
        self.write("jobs/more.fio", "size=${SIZE}${UNSET}\n")
        self.write("home/jobs/more.fio", "size=4k\n")
        self.ssh.at_login("node1", "export SIZE=4k UNSET=junk")
        self.assertEqual(work(self.report(f"{TWO} jobs/a.fio", env={"SIZE": "20k"})),
                         [("node1", "a", 20), ("node2", "a", 20)])

    def test_standard_input(self):
        self.assertEqual(work(self.report(f"{TWO} -", stdin=JOB.format("a", "8k"))),
                         [("node1", "a", 8), ("node2", "a", 8)])

    def test_standard_input_is_not_overwritten(self):
        self.write("x", JOB.format("a", "8k"))
        self.refuse(f"{TWO} --output=x -", "would be overwritten", wrapper=shell('"$@" <x'))

    def test_names_that_are_not_utf8(self):
        name = os.fsdecode(b"caf\xe9%41")
        (self.folder / f"{name}.fio").write_bytes(os.fsencode(
            f"[a]\nrw=write\nsize=4k\nfilename={name}.$rank\nwrite_lat_log={name}\n"))
        self.report(f"{TWO} {name}.fio")
        self.assertEqual(self.at_home(), [f"{name}.0", f"{name}.1"])
        self.assertEqual(self.read(f"{name}_clat.1.log.node2").count(b"\n"), 1)

    def test_shell_text_stays_text(self):
        self.write("a.fio", f"[a]\nrw=write\nsize=4k\nfilename=x{SHELL_TEXT}y\n")
        report = self.report(f"{TWO} {shlex.quote('--description=' + SHELL_TEXT)} a.fio")
        self.assertEqual(column(report, "write", "total_ios"), [1, 1, 2])
        self.assertEqual(by_host(report)["node2"]["desc"], SHELL_TEXT)
        self.assertEqual(set(self.sizes()), {"a.fio", f"home/x{SHELL_TEXT}y"})
