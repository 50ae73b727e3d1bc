"""ioengine=http against Ceph's RGW, which checks signatures, lists keys and takes parts."""

import re
import signal
from urllib.parse import quote

from .harness import KIB, MIB, cases, flags, needs
from .harness.objects import VERDICTS, ObjectCase, damaged
from .harness.process import wait_until

LARGE = "nrfiles=1 filesize=11m http_s3_part_size=5m"


class S3Case(ObjectCase):
    def setUp(self):
        super().setUp()
        self.store = self.ceph(rgw=True)
        self.bucket = f"/{self.store.bucket()}"
        self.s3 = (f"ioengine=http http_mode=s3 http_host={self.store.s3_host} "
                   f"http_s3_keyid={self.store.key_id} http_s3_key={self.store.key}")
        self.blocks = f"{self.s3} filename={self.bucket}/o bs=4k size=32k"
        self.tree = f"{self.s3} directory={self.bucket}/t"

    def keys(self, query=""):
        return re.findall("<Key>(.*?)</Key>", self.store.s3("GET", self.bucket + query).decode())

    def request(self, method, key, *options, body=None):
        return self.store.s3(method, f"{self.bucket}/{quote(key)}", *options, body=body)

    def proxy(self, rule):
        """An nginx before RGW, with a rule of its own."""
        return self.nginx(f"location / {{ {rule} proxy_set_header Host $http_host; "
                          f"proxy_http_version 1.1; proxy_pass http://{self.store.s3_host}; }}")


class Blocks(S3Case):
    def test_keys_from_the_environment_and_a_name_that_needs_encoding(self):
        self.job(f"ioengine=http http_mode=s3 http_host={self.store.s3_host} rw=read size=8k "
                 f"'filename={self.bucket}/a b+c=é?'",
                 env={"AWS_ACCESS_KEY_ID": self.store.key_id,
                      "AWS_SECRET_ACCESS_KEY": self.store.key})
        self.assertEqual(self.keys(), ["a b+c=é?_0_4096", "a b+c=é?_4096_4096"])

    @cases({"http_s3_key=wrong": "HTTP 403 SignatureDoesNotMatch",
            "filename=/absent/o": "HTTP 404 NoSuchBucket",
            "filename=/absent/o http_object_mode=range rw=read": "HTTP 404 NoSuchBucket",
            "http_s3_storage_class=ABSENT": "HTTP 400"})
    def test_the_cause_is_named(self, options, cause):
        self.breaks(f"{self.blocks} rw=write {options}", cause)
        self.assertEqual(self.keys(), [])

    @needs("fio")
    def test_objects_pass_between_fio_and_brio(self):
        if "http" not in self.fio("--enghelp").stdout.split():
            self.skipTest("needs a fio with ioengine=http")
        job = f"{self.blocks} direct=1 verify=crc32c"
        self.assertEqual(self.fio(flags(f"{job} rw=write do_verify=0")).status, 0)
        self.assertEqual(self.passes(f"{job} rw=read").verified, 32 * KIB)
        self.passes(f"{job} filename={self.bucket}/p rw=write")
        self.assertEqual(self.fio(flags(f"{job} filename={self.bucket}/p rw=read")).status, 0)
        self.request("PUT", "p_4096_4096", body=b"x" * 4096)
        self.assertNotEqual(self.fio(flags(f"{job} filename={self.bucket}/p rw=read")).status, 0)


class Trees(S3Case):
    @cases(VERDICTS)
    def test_verdicts(self, fault, verdict):
        job = f"{self.tree} nrfiles=3 filesize=4k verify=crc32c iodepth=2"
        self.passes(f"{job} file_ops=create")
        first, key, _ = self.keys()
        old = self.request("GET", key)
        self.passes(f"{job} file_ops=overwrite")
        data = damaged(fault, old, self.request("GET", key), self.request("GET", first))
        self.request("DELETE" if data is None else "PUT", key, body=data)
        self.assertEqual([(failure["file"], failure["verdict"])
                          for failure in self.fails(f"{job} file_ops=read").failures],
                         [(f"{self.bucket}/{key}", verdict)])

    def test_a_mix_leaves_only_foreign_keys(self):
        foreign = ["t/brio-0000000000-f1", "t/mine"]
        for key in foreign:
            self.request("PUT", key, body=b"mine")
        self.passes(f"{self.tree} nrfiles=20 dir_width=2 filesize=1k iodepth=4 number_ios=100 "
                    "file_ops=create/20:read/20:stat/10:list/10:delete/20:overwrite/20 "
                    "verify=crc32c unlink=1")
        self.assertEqual(self.keys(), foreign)

    def test_a_listing_of_several_pages(self):
        job = f"{self.tree} nrfiles=1010 iodepth=8"
        self.job(f"{job} file_ops=create")
        proxy = self.proxy("")
        self.job(f"{job} http_host={proxy.host} file_ops=list number_ios=1")
        self.assertEqual(sum("continuation-token" in row[1] for row in proxy.requests()), 2)
        self.assertNotIn("PUT", {row[0] for row in proxy.requests()})

    def test_a_bucket_in_the_name_of_the_host(self):
        server = self.nginx("location = / { return 200 '<ListBucketResult/>'; }")
        self.job(f"{self.s3} http_host={server.host} directory=/t nrfiles=1 file_ops=list")
        self.assertEqual([row[1] for row in server.requests() if "?" in row[1]][-1],
                         "/?delimiter=%2F&list-type=2&prefix=t%2F")

    def test_a_missing_bucket(self):
        self.breaks(f"{self.s3} directory=/absent nrfiles=1 file_ops=create", "NoSuchBucket")


class Multipart(S3Case):
    def test_parts_make_the_right_object(self):
        proxy = self.proxy("")
        job = f"{self.tree} {LARGE} http_host={proxy.host} http_s3_parallel_parts=2"
        self.assertEqual(self.passes(f"{job} file_ops=create verify=crc32c").verified, 11 * MIB)
        self.assertEqual(len({row[3] for row in proxy.requests() if row[0] == "PUT"}), 2)
        self.assertRegex(self.store.s3("GET", self.bucket).decode(), "-3&quot;</ETag>")

    @cases({"if ($arg_partNumber = 2) { return 500; }": "HTTP 500",
            "set $a $request_method$arg_uploadId; if ($a ~ POST.) "
            "{ return 200 '<Error><Code>InternalError</Code></Error>'; }":
                "HTTP 200 InternalError"})
    def test_a_failure_leaves_no_upload(self, rule, cause):
        self.breaks(f"{self.tree} {LARGE} file_ops=create http_host={self.proxy(rule).host}", cause)
        self.assertEqual(self.keys("?uploads=") + self.keys(), [])

    @cases(["file_ops=create", "file_ops=create iodepth=2", "file_ops=read", "range"])
    def test_ctrl_c_leaves_no_upload(self, how):
        silent = self.nginx()
        silent.freeze()
        proxy = self.proxy(f"if ($arg_partNumber) {{ proxy_pass http://{silent.host}; }}")
        job = (f"{self.tree} {LARGE} {how}" if how != "range" else
               f"{self.blocks} size=11m http_s3_part_size=5m http_object_mode=range")
        run = self.start(flags(f"{job} http_host={proxy.host}"))
        wait_until(lambda: self.keys("?uploads="), "the upload to begin")
        run.send(signal.SIGINT)
        self.assertNotIn("failed", run.finish().stderr)
        self.assertEqual(self.keys("?uploads=") + self.keys(), [])
