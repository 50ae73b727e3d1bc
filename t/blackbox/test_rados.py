"""ioengine=rados, against a real Ceph."""

import errno
import shlex
import uuid

from . import ceph
from .ceph import CHECKED, SIZE, CephCase, common
from .harness import KIB, cases, flags
from .harness.hosts import JSON, TWO
from .harness.servers import ServerSshCase


class RadosCase(CephCase):
    engine = "rados"

    def make_target(self):
        self.name = uuid.uuid4().hex
        return f"ioengine=rados pool=rbd filename={self.name}"

    def first_object(self):
        return self.name

    def fios_options(self):
        return f"conf={self.cluster.conf}"

    def objects(self):
        """The size of each of this test's objects, by its name with NAME for self.name."""
        return {name.replace(self.name, "NAME"): int(self.rados("stat", name).split()[-1])
                for name in self.rados("ls").decode().split() if self.name in name}


@common(ceph.Jobs)
class Jobs(RadosCase):
    pass


@common(ceph.Failures)
class Failures(RadosCase):
    pass


class Cluster(RadosCase):
    """rbd finds its cluster by the same code."""

    @cases({"pool=nowhere": "no pool named nowhere", "conf=missing.conf": "missing.conf",
            "conf=/dev/null": "conf="})
    def test_refused(self, option, words):
        self.refuse(flags(self.on(f"rw=write size=4k {option}")), words)

    def test_a_pool_is_needed(self):
        self.refuse(flags(self.target.replace("pool=rbd", "size=4k")), "pool=")

    @cases(["conf", "CEPH_ARGS"])
    def test_finding_the_cluster(self, way):
        options, env = "clientname=admin", {"CEPH_CONF": "/dev/null"}
        if way == "conf":
            options = f"conf={self.cluster.conf} clustername=ceph clientname=client.admin"
        else:
            env["CEPH_ARGS"] = (f"--mon_host=v2:{self.cluster.mon.host} --keyring=/dev/null "
                                "--auth_client_required=none --ms_mon_client_mode=crc")
        self.job(self.on(f"rw=write size=4k {options}"), env=env)
        self.assertEqual(len(self.contents()), 4 * KIB)


class Objects(RadosCase):
    @cases({"": "NAME.0.", "directory=some/where": "some/where/NAME.0."})
    def test_names_and_layout(self, option, prefix):
        job = f"--name={self.name} " + flags(
            f"ioengine=rados pool=rbd rw=read size=16k nrfiles=2 {option}").split(maxsplit=1)[1]
        self.succeed(job)
        self.assertEqual(self.objects(), {f"{prefix}0": 8 * KIB, f"{prefix}1": 8 * KIB})
        self.assertEqual(self.sizes(), {})
        self.succeed(f"{job} --unlink=1")
        self.assertEqual(self.objects(), {})

    def test_layout_keeps_what_is_there(self):
        self.rados("put", self.name, "-", stdin=b"x" * 4096)
        self.assertEqual(self.job(self.on("rw=read"))["read"]["io_bytes"], 4 * KIB)
        self.refuse(flags(self.on("rw=read size=64k")), "allow_file_modify=1")
        self.job(self.on("rw=read size=64k allow_file_modify=1"))
        data = self.contents()
        self.assertEqual((len(data), data[:4096]), (64 * KIB, b"x" * 4096))
        self.assertNotIn(bytes(64), data)

    @cases({"": 0, "touch_objects=0": None, "fallocate=truncate": 8 * KIB})
    def test_an_object_that_the_writer_never_reaches(self, option, size):
        self.job(self.on(f"filename={self.name}.2 rw=write size=16k number_ios=1 {option}"))
        sizes = self.objects()
        self.assertEqual(sizes.get("NAME.2"), size)
        self.assertEqual(sizes["NAME"], size or 4 * KIB)

    def test_a_reader_after_a_writer_that_stops_early(self):
        jobs = self.jobs(self.on("rw=write size=64k number_ios=1 name=b stonewall "
                                 + self.on("rw=read size=64k")))
        self.assertEqual(jobs[1]["read"]["io_bytes"], 64 * KIB)

    def test_a_trim_keeps_the_size(self):
        self.job(self.on("rw=write size=64k"))
        self.job(self.on("rw=trim bs=16k"))
        self.assertEqual(self.contents(), bytes(64 * KIB))

    @cases({"rm": ("read", errno.ENOENT, "does not exist"),
            "rm ": ("trim", errno.ENOENT, "does not exist"),
            "truncate": ("read", errno.EIO, "ends at offset 6000")})
    def test_an_object_that_goes_or_shrinks(self, verb, rw, code, words):
        self.job(self.on("rw=write size=64k"))
        change = shlex.join(self.namespace.command(
            "rados", f"--conf={self.cluster.conf}", "--pool=rbd", verb.strip(), self.name,
            *(["6000"] if verb == "truncate" else [])))
        run = self.attempt(f"{JSON} " + flags(self.on(f"rw={rw} 'exec_prerun={change}'")))
        self.assertEqual((run.status, run.json["jobs"][0]["error"]), (1, code))
        self.assertIn(words, run.stderr)

    @cases(["rw=read", "rw=write", "rw=write create_on_open=1 offset=128m size=4k"])
    def test_an_object_too_large_for_the_cluster(self, options):
        self.refuse(flags(self.on(f"size=129m {options}")), "osd_max_object_size", "nrfiles")
        self.assertEqual(self.objects(), {})

    def test_the_largest_object(self):
        self.job(self.on("rw=write size=128m number_ios=1"))
        self.assertEqual(self.objects(), {"NAME": 4 * KIB})

    def test_a_dry_run_promises_no_reservation(self):
        run = self.succeed("--dry-run " + flags(self.on("rw=write size=4k")))
        self.assertIn(f"would create {self.name}", run.stdout)
        self.assertNotIn("would reserve", run.stdout)
        self.assertEqual(self.objects(), {})

    def test_space_cannot_be_reserved(self):
        self.refuse(flags(self.on("rw=write size=4k fallocate=posix")), "fallocate")


class Hosts(RadosCase, ServerSshCase):
    def test_each_has_its_own_objects(self):
        self.report(f"{TWO} --name={self.name} --ioengine=rados --pool=rbd --rw=write --size=8k")
        self.assertEqual(self.objects(), {"node1.NAME.0.0": 8 * KIB, "node2.NAME.0.0": 8 * KIB})

    def test_each_checks_what_the_other_wrote(self):
        report = self.report(f"{TWO} " + flags(self.on(
            f"rw=write {CHECKED} do_verify=0 offset=$rank*256k name=b stonewall "
            + self.on(f"rw=read {CHECKED} offset=$nextrank*256k"))))
        self.assertEqual([each["verified_bytes"] for each in report["brio"]["verify"]
                          if each["job"].startswith("b ")], [SIZE] * 2)
        self.assertEqual(self.objects(), {"NAME": 2 * SIZE})
