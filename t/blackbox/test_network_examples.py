"""The examples for the network engines run, shortened, against real servers."""

from pathlib import Path

from .harness import MIB
from .harness.servers import ServerCase
from .test_examples import shortened

EXAMPLES = Path(__file__).parents[2] / "examples/network"


class Examples(ServerCase):
    def run_example(self, name, **variables):
        """The test's S3 server has no TLS."""
        text = (EXAMPLES / name).read_text()
        self.require_implied(text)
        self.write(name, shortened(text).replace("https=on", "https=off"))
        (job,) = self.report(f"--warnings-fatal {name}", env=variables)["jobs"]
        self.assertGreater(job["read"]["total_ios"], 0)
        return job["write"]["io_bytes"]

    def test_nbd(self):
        self.assertEqual(self.run_example("nbd.fio", URI=self.nbdkit("pattern", "4M").uri), 0)

    def test_rbd(self):
        self.assertEqual(self.run_example("rbd.fio", IMAGE=self.ceph().image(4 * MIB)), 0)

    def test_rados(self):
        ceph = self.ceph()
        pool = ceph.pool()
        self.assertEqual(self.run_example("rados.fio", POOL=pool), 4 * MIB)
        self.assertEqual(ceph.tool("rados", f"--pool={pool}", "ls"), b"")

    def test_s3(self):
        ceph = self.ceph(rgw=True)
        bucket = ceph.bucket()
        self.assertEqual(self.run_example("s3.fio", ENDPOINT=ceph.s3_host, BUCKET=bucket,
                                          AWS_ACCESS_KEY_ID=ceph.key_id,
                                          AWS_SECRET_ACCESS_KEY=ceph.key), 4 * MIB)
        self.assertNotIn(b"<Key>", ceph.s3("GET", f"/{bucket}"))
