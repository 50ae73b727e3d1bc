"""ioengine=rbd, against a real Ceph."""

import errno
import json
import shlex
import subprocess

from . import ceph
from .ceph import CHECKED, SIZE, CephCase, common
from .harness import KIB, MIB, cases, flags
from .harness.hosts import JSON, TWO, column
from .harness.namespace import has_programs
from .harness.servers import ServerSshCase

IMAGE_BYTES = 8 * MIB


class RbdCase(CephCase):
    engine = "rbd"

    def make_target(self):
        self.image = self.cluster.image(IMAGE_BYTES)
        self._first_object = None
        return f"ioengine=rbd pool=rbd rbdname={self.image}"

    def rbd(self, *words, **how):
        return self.cluster.tool("rbd", *words, **how)

    def first_object(self):
        if not self._first_object:
            info = json.loads(self.rbd("info", "--format=json", self.image))
            self._first_object = f"{info['block_name_prefix']}.{0:016x}"
        return self._first_object

    def fios_options(self):
        return ""

    def replace_image(self, name):
        self.rbd("rm", self.image)
        self.rbd("import", self.folder / name, self.image)

    def watchers(self):
        return json.loads(self.rbd("status", "--format=json", self.image))["watchers"]


@common(ceph.Jobs)
class Jobs(RbdCase):
    pass


@common(ceph.Failures)
class Failures(RbdCase):
    pass


class Images(RbdCase):
    def test_the_size_is_the_images(self):
        job = self.job(self.on("rw=write bs=1m iodepth=4 unlink=1"))
        self.assertEqual(job["write"]["io_bytes"], IMAGE_BYTES)
        self.assertEqual(len(self.rbd("export", self.image, "-")), IMAGE_BYTES)

    def test_a_missing_image(self):
        self.refuse(flags(self.on("rbdname=nothing")), "no image named nothing")
        self.refuse(flags("ioengine=rbd pool=rbd"), "rbdname=")

    def test_unwritten_extents(self):
        def shares():
            return [finding["evidence"]["written_share"] for finding
                    in self.report(flags(self.on("rw=read bs=1m")))["brio"]["findings"]
                    if finding["id"] == "unwritten-extents"]
        self.assertEqual(shares(), [0])
        self.job(self.on("rw=write bs=1m size=2m"))
        self.assertEqual(shares(), [0.25])
        self.job(self.on("rw=write bs=1m"))
        self.assertEqual(shares(), [])

    @cases({"direct=1": "false", "sync=1": "false", "direct=0": "true"})
    def test_the_cache(self, option, expected):
        socket = self.folder / "asok"
        self.start(flags(self.on(f"{ceph.ENDLESS} direct=0 {option}")),
                   env={"CEPH_ARGS": f"--admin_socket={socket}"})
        self.wait_until(self.watchers, "the job to open the image")
        answer = self.cluster.ceph("daemon", socket, "config", "get", "rbd_cache")
        self.assertEqual(json.loads(answer), {"rbd_cache": expected})

    def test_a_writer_is_refused_beside_another_client(self):
        self.start_endless()
        writer = self.on("rw=write offset=1m size=4k")
        self.refuse(flags(writer), "another client has it open", "allow_mounted_write=1")
        self.job(self.on("rw=read size=4k"))
        self.job(f"{writer} allow_mounted_write=1")

    def test_a_reader_opens_the_image_read_only(self):
        run = self.start("--status-interval=100ms " + flags(self.on(f"{ceph.ENDLESS} rw=read")))
        run.read_until("IOPS=")
        self.assertEqual(self.watchers(), [])

    def test_a_write_that_fails_behind_the_cache(self):
        """The one write completes in the cache, and only the close can report it."""
        self.image = self.cluster.image(IMAGE_BYTES, "--image-feature=layering")
        run = self.start(f"{JSON} " + flags(self.on(
            f"rbdname={self.image} rw=write size=4k "
            "'exec_prerun=touch ready; until [ -e go ]; do sleep 0.05; done'")))
        self.wait_until((self.folder / "ready").exists, "the job to open the image")
        (watcher,) = self.watchers()
        self.cluster.ceph("osd", "blocklist", "add", watcher["address"])
        self.wait_until(lambda: not self.watchers(), "the OSD to drop the client")
        (self.folder / "go").touch()
        self.assertEqual((run.finish().status, run.json["jobs"][0]["error"]), (1, errno.ESHUTDOWN))

    def test_copies_share_the_image(self):
        outcome = self.passes(self.on(f"rw=randwrite {CHECKED} numjobs=2 offset_increment=256k"))
        self.assertEqual(outcome.verified, 2 * SIZE)

    def test_a_read_past_the_end_of_a_shrunken_image(self):
        shrink = shlex.join(self.namespace.command(
            "rbd", f"--conf={self.cluster.conf}", "resize", "--allow-shrink", "--no-progress",
            "--size=4M", self.image))
        run = self.attempt(f"{JSON} " + flags(self.on(
            f"size=4k 'exec_postrun={shrink}' name=b stonewall " + self.on("rw=read bs=1m"))))
        job = run.json["jobs"][1]
        self.assertEqual((run.status, job["read"]["io_bytes"]), (1, 4 * MIB))
        self.assertIn(f"offset {4 * MIB}", run.stderr)

    def test_a_file_system_is_guarded(self):
        subprocess.run(["mke2fs", "-q", "-t", "ext4", self.folder / "fs", "8m"], check=True,
                       capture_output=True)
        self.replace_image("fs")
        writer = self.on("rw=write size=64k")
        self.refuse(flags(writer), "overwrite_signature=always")
        self.assertEqual(self.rbd("export", self.image, "-"), self.read("fs"))
        self.assertEqual(self.attempt(flags(f"{writer} overwrite_signature=always")).status, 0)
        self.assertNotEqual(self.contents()[:64 * KIB], self.read("fs")[:64 * KIB])

    @cases(["luks1", "luks2"])
    def test_encryption(self, kind):
        if not has_programs("cryptsetup"):
            self.skipTest("needs cryptsetup")
        # `rbd encryption format` would spend seconds on each derivation of the key.
        (self.folder / "luks").write_bytes(bytes(IMAGE_BYTES))
        self.namespace.run("cryptsetup", "luksFormat", "--batch-mode", f"--type={kind}",
                           "--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000", "--offset=8192",
                           "--disable-locks", "--key-file=-", self.folder / "luks",
                           stdin=b"opensesame")
        self.replace_image("luks")
        job = self.on(f"rw=write bs=1m verify=pattern verify_pattern=0x61 "
                      f"rbd_encryption_format={kind}")
        outcome = self.passes(f"{job} rbd_encryption_passphrase=opensesame")
        self.assertEqual(outcome.verified, 4 * MIB)
        self.assertNotIn("opensesame", outcome.run.stdout)
        self.assertNotIn(b"a" * 16, self.rbd("export", self.image, "-"))
        run = self.refuse(flags(f"{job} rbd_encryption_passphrase=letmein"), "does not unlock")
        self.assertNotIn("letmein", run.stderr)
        self.refuse(flags(job), "rbd_encryption_passphrase")


class Hosts(RbdCase, ServerSshCase):
    def test_each_checks_what_the_other_wrote(self):
        report = self.report(f"{TWO} " + flags(self.on(
            f"rw=write {CHECKED} do_verify=0 offset=$rank*256k name=b stonewall "
            + self.on(f"rw=read {CHECKED} offset=$nextrank*256k"))))
        self.assertEqual(max(column(report, "write", "io_bytes")), 2 * SIZE)
        self.assertEqual([each["verified_bytes"] for each in report["brio"]["verify"]
                          if each["job"].startswith("b ")], [SIZE] * 2)
