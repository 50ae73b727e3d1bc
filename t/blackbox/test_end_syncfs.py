"""end_syncfs: one flush for each file system at the end of a pass."""

import errno

from .disks import DiskCase
from .harness import brio_only, cases, flags


@brio_only
class EndSyncfs(DiskCase):
    def calls(self, options):
        trace = self.trace(f"rw=write end_syncfs=1 {options}", "fsync,syncfs")
        return "".join({"pwrite64": "w", "fsync": "f", "syncfs": "S"}[call.name]
                       for call in trace.calls("pwrite64", "fsync", "syncfs"))

    @cases({"size=8k": "wwS", "size=12k nrfiles=3": "wwwS",
            "size=12k nrfiles=3 openfiles=1": "wwwS",
            "size=8k loops=2": "wwSwwS", "size=8k nrfiles=2 end_fsync=1": "wwS",
            "size=8k fsync_on_close=1": "wwSf", "size=8k ioengine=null": "",
            "filesize=4k nrfiles=3 ioengine=filecreate": "S",
            "filesize=4k nrfiles=3 ioengine=dircreate": "S"})
    def test_calls(self, options, expected):
        self.assertEqual(self.calls(options), expected)

    def test_each_file_system_is_flushed(self):
        folder = self.mount(self.blank_disk())
        self.tool("mount", "-o", "remount,rw", folder)
        self.assertEqual(self.calls(f"filename=a:{folder}/b:c:{folder}/d size=16k"), "wwwwSS")

    def test_block_device_gets_an_fsync(self):
        self.assertEqual(self.calls(f"filename={self.blank_disk()} size=8k"), "wwf")

    def test_failure_fails_the_job(self):
        run = self.attempt("--output-format=json " + flags("rw=write size=4k end_syncfs=1"),
                           wrapper=self.injecting("syncfs:error=EIO"))
        self.assertEqual((run.status, run.json["jobs"][0]["error"]), (1, errno.EIO))
        self.assertIn("syncfs failed", run.stderr)
