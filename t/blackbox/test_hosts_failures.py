"""Hosts that cannot start, are lost or are stopped, and a controller that goes away."""

import errno
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM

from .harness import cases, flags, needs
from .harness.hosts import ENDLESS, JSON, NODES, TWO, SshCase, by_host, column

WRITE = flags("rw=write size=4k")
# Long enough that a busy machine does not make a live host seem silent.
TIMEOUT = "--host-timeout=6"


class BeforeAnyIo(SshCase):
    def test_unreachable(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            self.ssh.route("node2", *closed.getsockname())
            run = self.refuse(f"{TWO} {WRITE}", "cannot reach node2", "Connection refused")
        self.assertEqual(run.status, 1)
        self.assertNotIn("node1", run.stderr)
        self.wait_for_the_end()

    def test_no_brio(self):
        self.ssh.at_login("node2", "PATH=/nonexistent")
        self.refuse(f"{TWO} {WRITE}", "node2", "not found", "--remote-path")

    def test_no_ssh(self):
        self.refuse(f"{TWO} --ssh-command=./none {WRITE}", "./none", "--ssh-command")

    def test_a_login_that_hangs(self):
        with socket.create_server(("127.0.0.1", 0)) as mute:
            self.ssh.route("node2", *mute.getsockname())
            self.refuse(f"--client=node2 --host-timeout=1 {WRITE}", "node2", "--host-timeout")
        self.wait_for_the_end()

    def test_one_host_refuses_the_job(self):
        (self.home / "0").mkdir()
        run = self.refuse(f"{TWO} {WRITE} --directory=$rank", "host node2", "directory")
        self.assertNotIn("node1", run.stderr)

    def test_lost_during_the_layout(self):
        storage = self.faultfs("write,file=node2.a.0.0,nth=1,stall")
        run = self.start(f"{JSON} {TWO} " + flags("directory=../mnt size=16k"))
        self.wait_until(lambda: "node2.a.0.0" in [each.file for each in storage.requests("write")],
                        "the layout")
        os.kill(self.ssh.pid("node2"), SIGKILL)
        storage.release_stalls()
        self.assertBetween(run.finish().status, 1, 123)
        self.assertIn("node2", run.stderr)
        self.assertEqual(storage.requests("read"), [])


class Losing(SshCase):
    def assert_node2_is_lost(self, run, cause):
        """The run must have the trigger file "stop"."""
        self.wait_until(lambda: "node2 is lost" in run.stderr, "the loss to be noticed")
        before = self.read("home/node1.a.0.0")
        self.wait_until(lambda: self.read("home/node1.a.0.0") != before, "node1 to go on")
        self.write("stop", "")
        self.assertBetween(run.finish().status, 1, 123)
        self.assertRegex(run.stderr, f"node2.*{cause}")
        self.assertEqual(column(run.json, "error")[:2], [0, errno.EHOSTDOWN])
        self.assertEqual([host["lost"] for host in run.json["brio"]["hosts"]], [False, True])
        kept, lost, whole = column(run.json, "write", "total_ios")
        self.assertEqual((lost, whole), (0, kept))
        self.assertGreater(kept, 1)

    def start_endless(self, line="", options="", **how):
        return super().start_endless(f"--trigger-file=stop {line}", f"refill_buffers {options}",
                                     **how)


class InMidRun(Losing):
    def test_killed_host(self):
        run = self.start_endless()
        os.kill(self.ssh.pid("node2"), SIGKILL)
        self.assert_node2_is_lost(run, "ssh ended")
        self.wait_for_the_end()

    def test_frozen_host(self):
        run = self.start_endless(TIMEOUT)
        os.kill(self.ssh.pid("node2"), SIGSTOP)
        self.assert_node2_is_lost(run, "silent")
        os.kill(self.ssh.pid("node2"), SIGCONT)
        self.wait_for_the_end()

    def test_the_others_pass_the_next_stonewall(self):
        run = self.start_endless(options="runtime=$rank*3600+1 name=b stonewall ioengine=null "
                                         "size=40k")
        os.kill(self.ssh.pid("node2"), SIGKILL)
        self.assertBetween(run.finish().status, 1, 123)
        self.assertEqual([(job["hostname"], job["read"]["total_ios"])
                          for job in run.json["client_stats"] if job["jobname"] == "b"],
                         [("node1", 10)])

    @cases(["", "runtime=(3601000000-$rank*3600000000)"])
    def test_a_lost_host_keeps_its_finished_stages(self, ending):
        """With that runtime, node2 finishes its last stage too, and waits for node1."""
        run = self.start(f"{JSON} {TWO} --trigger-file=stop --name=x --ioengine=null --size=40k "
                         "--name=y --stonewall --ioengine=null --size=80k "
                         "--name=b --stonewall --filename=$rank.a.0.0 '--exec_postrun=touch ended' "
                         + flags(f"{ENDLESS} {ending}").replace("--name=a", ""))
        self.wait_for_io()
        if ending:
            self.wait_until((self.home / "ended").exists, "node2's last stage to end")
            time.sleep(2)
        os.kill(self.ssh.pid("node2"), SIGKILL)
        self.wait_until(lambda: "node2 is lost" in run.stderr, "the loss to be noticed")
        self.write("stop", "")
        self.assertBetween(run.finish().status, 1, 123)
        self.assertEqual([(job["jobname"], job["error"], job["read"]["total_ios"])
                          for job in run.json["client_stats"] if job["hostname"] == "node2"],
                         [("x", 0, 10), ("y", 0, 20), ("b", errno.EHOSTDOWN, 0)])
        self.assertEqual(column(run.json, "write", "total_ios")[5] > 0, bool(ending))
        self.assertEqual(column(run.json, "groupid")[:6], [0, 0, 1, 1, 2, 2])
        self.assertEqual(column(run.json, "read", "total_ios")[-1], 60)
        self.assertEqual([host["lost"] for host in run.json["brio"]["hosts"]], [False, True])

    def test_a_job_fails_on_one_host(self):
        self.faultfs("write,file=node2.a.0.0,at=8192,errno=5")
        run = self.attempt(f"{JSON} {TWO} " + flags("directory=../mnt rw=write size=16k"))
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, "node2.*Input/output error")
        self.assertEqual(column(run.json, "error"), [0, errno.EIO, errno.EIO])
        self.assertEqual(column(run.json, "write", "io_kbytes"), [16, 8, 24])

    def test_a_signal_to_one_host(self):
        run = self.start_endless(options="runtime=$rank*3600+1")
        os.kill(self.ssh.pid("node2"), SIGTERM)
        self.assertNotEqual(run.finish().status, 0)
        self.assertRegex(run.stderr, "node2.*signal 15")


@needs("network namespaces")
class CutLink(Losing):
    """The controller and node2 each have a network of their own, joined by a veth pair."""

    def network(self):
        """Returns its id, and a wrapper that enters it. It lasts until the test's end."""
        holder = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; exec cat"],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(holder.communicate)
        self.assertEqual(holder.stdout.readline(), b"\n")
        return holder.pid, ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]

    def ip(self, network, *commands):
        subprocess.run([*network, "ip", "-batch", "-"], input="\n".join(commands), text=True,
                       check=True)

    def end_all_in(self, holder):
        """A session of sshd waits for ever on a dead link."""
        network = os.readlink(f"/proc/{holder}/ns/net")
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if int(entry.name) != holder and os.readlink(entry / "ns/net") == network:
                    os.kill(int(entry.name), SIGKILL)
            except OSError:
                continue

    def test_both_ends_notice(self):
        (_, near), (holder, far) = self.network(), self.network()
        self.ip(near, f"link add near type veth peer name far netns {holder}",
                "address add 192.0.2.1/24 dev near", "link set near up")
        self.ip(far, "address add 192.0.2.2/24 dev far", "link set far up")
        server = subprocess.Popen([*far, *self.ssh.listener("node2", "192.0.2.2", 22)])
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        self.addCleanup(self.end_all_in, holder)
        self.wait_until(lambda: ":0016 " in Path(f"/proc/{holder}/net/tcp").read_text(), "sshd")
        self.ssh.route("node2", "192.0.2.2", 22)

        run = self.start_endless(TIMEOUT, "unlink=1", wrapper=near)
        self.ip(far, "link set far down")
        self.assert_node2_is_lost(run, "silent")
        self.wait_for_the_end()
        self.assertEqual(self.at_home(), [])


class Stopping(SshCase):
    def assert_all_report(self, run, status):
        self.assertEqual(run.finish().status, status)
        self.assertEqual(list(by_host(run.json)), NODES)
        self.assertEqual(column(run.json, "error"), [0, 0, 0])
        self.assertTrue(all(column(run.json, "write", "total_ios")))
        self.wait_for_the_end()

    @cases({"SIGINT": SIGINT, "SIGTERM": SIGTERM, "SIGHUP": SIGHUP})
    def test_a_signal_to_the_process_group(self, _, number):
        run = self.start_endless(options="unlink=1 write_lat_log=x")
        os.killpg(run.pid, number)
        self.assert_all_report(run, 128)
        self.assertEqual(self.at_home(), [])
        for host, job in by_host(run.json).items():
            self.assertEqual(self.read(f"x_clat.1.log.{host}").count(b"\n"),
                             job["write"]["total_ios"])

    @cases({"plain": "", "through a master": "-o ControlMaster=auto -o ControlPersist=1"})
    def test_ctrl_c_at_a_terminal(self, _, options):
        """A session's leader that opens a terminal gets it for its own."""
        self.ssh.command += f" -o ControlPath={self.ssh.own}/%h {options}"
        run = self.start_endless("--output=report", terminal=True, wrapper=[
            "sh", "-c", 'exec 3<>"$(readlink /proc/$$/fd/1)"; exec "$@"', "sh"])
        self.assertEqual(os.getpgid(int(Path(f"/proc/{run.pid}/task/{run.pid}/children")
                                        .read_text().split()[0])), run.pid)
        os.killpg(run.pid, SIGINT)
        self.assertEqual(run.wait(), 128)
        self.assertEqual(column(json.loads(self.read("report")), "error"), [0, 0, 0])

    def test_a_controller_that_was_held_up_gets_the_results(self):
        run = self.start_endless(TIMEOUT, "unlink=1 write_lat_log=x")
        run.send(SIGSTOP)
        self.wait_until(lambda: not self.at_home(), "the hosts to stop")
        run.send(SIGCONT)
        self.assert_all_report(run, 128)
        self.assertIn("had not heard from the controller", run.stderr)
        self.assertTrue(self.read("x_clat.1.log.node2"))

    @cases({"processes": ("", ""), "threads": ("", "thread"), "a sweep": ("--sweep=bs=4k,8k", "")})
    def test_killed_controller(self, _, line, options):
        run = self.start_endless(line, f"unlink=1 {options}")
        run.send(SIGKILL)
        run.wait()
        self.wait_for_the_end()
        self.assertEqual(self.at_home(), [])

    @cases(["", "thread"])
    def test_io_that_hangs_on_one_host(self, options):
        storage = self.faultfs("write,file=node2.a.0.0,nth=3,stall")
        self.addCleanup(storage.release_stalls)
        run = self.start(f"{JSON} --host-timeout=1h {TWO} "
                         + flags(f"{ENDLESS} directory=../mnt {options}"))
        self.wait_until(lambda: all([each.file for each in storage.requests("write")].count(
            f"{host}.a.0.0") >= 3 for host in NODES), "the stall")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)
        first, second, _ = column(run.json, "write", "total_ios")
        self.assertEqual((first >= 2, second), (True, 2))

    def test_trigger_file(self):
        run = self.start_endless("--trigger-file=stop '--trigger=echo x >>fired'")
        self.write("stop", "")
        self.assert_all_report(run, 0)
        self.assertEqual(self.read("fired"), b"x\n")
        self.assertNotIn("fired", self.at_home())

    def test_trigger_timeout(self):
        run = self.succeed(f"{JSON} --trigger-timeout=300ms {TWO} " + flags(ENDLESS))
        self.assertEqual(list(by_host(run.json)), NODES)
