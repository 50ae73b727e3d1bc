"""ioengine=http against nginx, whose folder shows what the requests did."""

import base64
import errno
import zlib
from collections import Counter

from .harness import KIB, MIB, cases, flags
from .harness.objects import VERDICTS, ObjectCase, damaged, noise
from .harness.process import wait_until
from .harness.servers import ServerSshCase

BLOCKS = "filename=/b/o bs=4k size=64k iodepth=4"
RANGES = "filename=/b/o http_object_mode=range bs=4k iodepth=4"
TREE = "directory=/b nrfiles=40 dir_width=2 filesize=4k"
NAMES = sorted(f"o_{offset}_4096" for offset in range(0, 64 * KIB, 4 * KIB))
NO_NAMES = "size=4k filename=/b/o http_host=127.0.0.1:1"


class HttpCase(ObjectCase):
    def serve(self, *config, **more):
        """Starts self.server, and returns the options that reach it."""
        self.server = self.nginx(*config, **more)
        self.bucket = self.server.root / "b"
        self.bucket.mkdir(exist_ok=True)
        return f"ioengine=http http_host={self.server.host}"

    def objects(self):
        return sorted(path for path in self.bucket.rglob("*") if path.is_file())

    def names(self):
        return [path.name for path in self.objects()]

    def count(self, method, status):
        return sum(row[0] == method and row[2] == status for row in self.server.requests())


class Blocks(HttpCase):
    def test_a_reader_lays_out_once_and_keeps_what_exists(self):
        http = self.serve()
        (self.bucket / "o_61440_4096").write_bytes(noise(4096))
        self.job(f"{http} {BLOCKS} rw=read size=8k")
        for _ in range(2):
            self.assertEqual(self.job(f"{http} {BLOCKS} rw=randread")["read"]["io_bytes"], 64 * KIB)
        self.assertEqual(self.names(), NAMES)
        self.assertEqual(self.count("PUT", 201), 15)
        self.assertEqual((self.bucket / "o_61440_4096").read_bytes(), noise(4096))

    def test_a_reader_with_an_offset_lays_out_only_its_region(self):
        self.job(f"{self.serve()} {BLOCKS} rw=read offset=1025k size=8k")
        self.assertEqual(self.names(), ["o_1049600_4096", "o_1053696_4096"])

    def test_a_reader_does_not_unlink_what_it_found(self):
        http = self.serve()
        (self.bucket / "o_0_4096").write_bytes(noise(4096))
        self.breaks(f"{http} {BLOCKS} rw=read unlink=1", "refusing to remove")
        self.assertEqual(self.names(), ["o_0_4096"])

    def test_writes_follow_trims_and_fsync_is_accepted(self):
        http = self.serve()
        self.job(f"{http} {BLOCKS} rw=trimwrite fsync=1 end_fsync=1 buffer_pattern=0x41")
        self.assertEqual([path.read_bytes() for path in self.objects()], [b"A" * 4096] * 16)
        self.job(f"{http} {BLOCKS} rw=trim size=60k")
        self.assertEqual(self.names(), ["o_61440_4096"])

    def test_unlink_leaves_other_keys(self):
        http = self.serve()
        (self.bucket / "o").write_text("mine")
        self.job(f"{http} {BLOCKS} rw=write unlink=1")
        self.assertEqual(self.names(), ["o"])

    def test_each_slot_keeps_one_connection(self):
        http = self.serve()
        self.job(f"{http} {BLOCKS} rw=write iodepth=8 iodepth_batch=8 loops=8")
        self.assertEqual(len({row[3] for row in self.server.requests() if row[0] == "PUT"}), 8)

    def test_a_name_stays_text(self):
        self.job(f"{self.serve()} 'filename=/b/a b?c#d%41+é' rw=write size=4k")
        self.assertEqual(self.names(), ["a b?c#d%41+é_0_4096"])

    @cases({"missing": (None, "HTTP 404", errno.ENOENT),
            "short": (10, "only 10 bytes", errno.ENODATA),
            "long": (4097, "more than 4096", errno.EMSGSIZE)})
    def test_a_bad_object_is_an_error(self, _, size, words, code):
        http, path = self.serve(), self.bucket / "o_32768_4096"
        self.job(f"{http} {BLOCKS} rw=write")
        path.unlink()
        if size:
            path.write_bytes(noise(size))
        run = self.breaks(f"{http} {BLOCKS} rw=read", "offset 32768", words)
        self.assertEqual(run.json["jobs"][0]["error"], code)

    @cases(VERDICTS)
    def test_verdicts(self, fault, verdict):
        job, path = f"{self.serve()} {BLOCKS} rw=write verify=crc32c", self.bucket / "o_8192_4096"
        self.passes(job)
        old = path.read_bytes()
        self.assertEqual(self.passes(job).verified, 64 * KIB)
        data = damaged(fault, old, path.read_bytes(), (self.bucket / "o_0_4096").read_bytes())
        path.unlink()
        if data is not None:
            path.write_bytes(data)
        self.assertEqual(self.fails(f"{job} verify_only=1").verdicts, [(verdict, 8192)])

    @cases(["filename=//b/o size=4k rw=write", "directory=//b size=4k rw=write",
            "directory=//b nrfiles=4 filesize=4k file_ops=create"])
    def test_an_empty_bucket_name_is_refused(self, options):
        self.refuse(flags(f"{self.serve()} {options}"), "bucket", "empty")
        self.assertEqual(self.objects(), [])

    @cases(["size=4k rw=write", "nrfiles=1 filesize=4k file_ops=create"])
    def test_the_root_of_a_bucket_with_its_own_host(self, options):
        self.job(f"{self.serve()} directory=/ {options}")

    def test_tls_to_a_plain_server_names_the_remedy(self):
        self.refuse(flags(f"{self.serve()} https=on {BLOCKS} rw=write"), "https=off")

    def test_readonly_sends_no_change(self):
        http = self.serve()
        self.refuse(f"--readonly {flags(f'{http} {BLOCKS} rw=read')}", "readonly")
        self.refuse(f"--readonly {flags(f'{http} {TREE} file_ops=read')}", "readonly")
        self.assertLessEqual({row[0] for row in self.server.requests()},
                             {"GET", "HEAD", "PROPFIND"})

    def test_a_rate(self):
        job = self.job(f"{self.serve()} {BLOCKS} rw=write rate_iops=50")
        self.assertGreaterEqual(job["write"]["runtime"], 290)

    def test_a_sweep_and_a_comparison(self):
        job = flags(f"{self.serve()} {BLOCKS} rw=randread")
        self.succeed(f"--sweep=iodepth=1,2 {job}")
        self.assertGreaterEqual(self.count("GET", 200), 32)
        for name in "ab":
            self.succeed(f"--output-format=json --output={name}.json {job}")
        self.assertIn("read", self.attempt("compare a.json b.json").stdout)


class Ranges(HttpCase):
    def test_layout_makes_one_incompressible_object(self):
        http = self.serve()
        self.job(f"{http} {RANGES} rw=randread size=256k")
        self.assertGreater(len(zlib.compress((self.bucket / "o").read_bytes())), 256 * KIB)
        self.assertEqual(self.count("GET", 206), 64)

    def test_ranges_hold_the_right_bytes(self):
        http = self.serve()
        self.passes(f"filename={self.bucket}/o rw=write size=64k verify=crc32c")
        self.assertEqual(self.passes(f"{http} {RANGES} rw=randread verify=crc32c").verified,
                         64 * KIB)

    def test_an_object_is_never_replaced(self):
        http = self.serve()
        (self.bucket / "o").write_bytes(noise(8192))
        self.breaks(f"{http} {RANGES} rw=read size=16k allow_file_modify=1",
                    "cannot be extended")
        for change in ("rw=write", "rw=trim", "unlink=1"):
            self.breaks(f"{http} {RANGES} {change}", "http_object_mode")
        self.assertEqual((self.bucket / "o").read_bytes(), noise(8192))

    def test_a_server_that_ignores_range(self):
        http = self.serve("max_ranges 0;")
        (self.bucket / "o").write_bytes(noise(8192))
        self.breaks(f"{http} {RANGES} rw=read", "ignores Range")

    def test_a_short_range(self):
        http = self.serve()
        (self.bucket / "o").write_bytes(noise(8192))
        shorten = f"'exec_prerun=truncate -s 5000 {self.bucket}/o'"
        self.breaks(f"{http} {RANGES} rw=read iodepth=1 {shorten}", "HTTP 206", "only 904 bytes")


class Trees(HttpCase):
    @cases(["iodepth=1", "iodepth=4", "iodepth=4 http_object_mode=range bs=1k"])
    def test_each_operation(self, how):
        job = f"{self.serve()} {TREE} {how} verify=crc32c"
        for op in ("create", "overwrite", "read", "stat"):
            self.assertEqual(self.passes(f"{job} file_ops={op}").verified, 160 * KIB)
            self.assertEqual([path.stat().st_size for path in self.objects()], [4096] * 40)
        self.assertEqual(self.count("GET", 206) >= 160, "range" in how)
        self.passes(f"{job} file_ops=delete")
        self.assertEqual(self.objects(), [])

    def test_layout_and_removal_are_parallel_and_find_no_local_cache(self):
        # One connection could carry all the requests if they were answered at once.
        http = self.serve("limit_req zone=all burst=1000;",
                          http="limit_req_zone $server_port zone=all:64k rate=100r/s;")
        (self.bucket / "mine").write_text("mine")
        outcome = self.passes(f"{http} {TREE} file_ops=read/50:stat/50 verify=crc32c unlink=1")
        self.assertEqual(outcome.findings.keys() & {"page-cache", "metadata-cache"}, set())
        self.assertEqual(self.names(), ["mine"])
        for method in ("PUT", "DELETE"):
            connections = {row[3] for row in self.server.requests() if row[0] == method}
            self.assertGreater(len(connections), 8)

    def test_a_short_object(self):
        http = self.serve()
        self.job(f"{http} {TREE} file_ops=create")
        self.objects()[3].write_bytes(noise(10))
        self.breaks(f"{http} {TREE} file_ops=read", "too short, at 10 bytes")

    @cases({"list": "can list", "create/50:delete/50": "can list", "rename": "no rename",
            "append": "no append", "mkdir": "no mkdir"})
    def test_refusals(self, ops, words):
        self.breaks(f"{self.serve()} {TREE} file_ops={ops}", words)
        self.assertEqual(self.objects(), [])

    def test_propfind_names_the_files_that_exist(self):
        job = "directory=/b nrfiles=3 filesize=1k"
        self.job(f"{self.serve()} {job} file_ops=create")
        listing = ('<D:multistatus xmlns:D="DAV:"><D:response><D:href>'
                   f'/b/{self.names()[0].replace("-", "%2D")}</D:href>'
                   '</D:response></D:multistatus>')
        http = self.serve(f"if ($request_method = PROPFIND) {{ return 207 '{listing}'; }}")
        self.job(f"{http} {job} file_ops=list")
        self.assertEqual(len(self.objects()), 2)


class Servers(HttpCase):
    @cases([503, 429])
    def test_throttling_is_retried(self, status):
        http = self.serve(f"if ($busy) {{ return {status}; }}",
                          http='split_clients $request_id $busy { 15% 1; * ""; }')
        outcome = self.passes(f"{http} {BLOCKS} size=512k iodepth=16 rw=write verify=crc32c")
        self.assertEqual(outcome.verified, 512 * KIB)
        self.assertGreater(self.count("PUT", status), 0)

    def test_retries_end(self):
        http = self.serve("if ($request_method = PUT) { return 503; }")
        run = self.breaks(f"{http} {BLOCKS} rw=write size=4k", "HTTP 503")
        self.assertEqual(self.count("PUT", 503), 10)
        self.assertGreater(run.seconds, 2)

    def test_endpoints_share_the_load(self):
        self.serve()
        other = self.nginx(root=self.server.root)
        self.job(f"ioengine=http 'http_host={self.server.host}, {other.host}' {BLOCKS} rw=write")
        for server in (self.server, other):
            self.assertEqual(Counter(row[0] for row in server.requests())["PUT"], 8)

    def test_tls(self):
        job = f"{self.serve(tls=True)} {BLOCKS} rw=write"
        self.breaks(f"{job} https=on", "self-signed certificate")
        self.assertEqual(self.objects(), [])
        self.job(f"{job} https=insecure")
        self.job(f"{job} https=on http_ca_file={self.server.certificate}")
        self.job(f"{job} https=on", env={"AWS_CA_BUNDLE": str(self.server.certificate)})
        self.assertEqual(self.count("PUT", 201) + self.count("PUT", 204), 48)

    def test_http_proxy_is_ignored(self):
        self.job(f"{self.serve()} {BLOCKS} rw=write", env={"http_proxy": "http://127.0.0.1:1"})
        self.assertEqual(self.names(), NAMES)

    BASIC = base64.b64encode(b"me:hunter2").decode()

    @cases({"http_user=me http_pass=hunter2": f'$http_authorization != "Basic {BASIC}"',
            "http_mode=swift http_swift_auth_token=hunter2": "$http_x_auth_token != hunter2",
            "http_mode=s3 http_s3_keyid=a http_s3_key=b http_s3_security_token=hunter2":
                "$http_x_amz_security_token != hunter2",
            "http_mode=s3 http_s3_sse_customer_key=" + "k" * 32:
                '$http_x_amz_server_side_encryption_customer_key != "' + "a2tr" * 10 + 'a2s="'})
    def test_credentials_are_sent_and_not_traced(self, credentials, refusal):
        job = f"{self.serve(f'if ({refusal}) {{ return 401; }}')} {BLOCKS} rw=write"
        self.breaks(job, "HTTP 401")
        run = self.attempt(flags(f"{job} {credentials} http_verbose=2"))
        self.assertEqual((run.status, self.names()), (0, NAMES))
        for shown in ("> PUT /b/o_0_4096", "(hidden)", "4096 bytes of data"):
            self.assertIn(shown, run.stderr)
        for hidden in ("hunter2", self.BASIC, "a2tr", "Signature=", "Expect"):
            self.assertNotIn(hidden, run.stderr + run.stdout)

    @cases({"kill": "127.0.0.1", "freeze": "io_timeout"})
    def test_a_server_that_stops(self, how, words):
        job = f"{self.serve()} {BLOCKS} rw=write time_based runtime=50 rate_iops=200 io_timeout=2"
        run = self.start(f"--output-format=json {flags(job)}")
        wait_until(lambda: self.count("PUT", 204), "a second pass")
        getattr(self.server, how)()
        run.finish()
        self.assertBetween(run.status, 1, 123)
        self.assertIn(words, run.stderr)
        self.assertGreater(run.json["jobs"][0]["write"]["total_ios"], 0)
        self.assertLess(run.seconds, 25)

    def test_silence_fails_a_layout(self):
        silent = self.nginx()
        silent.freeze()
        http = self.serve("location /b/ { if ($request_method = PUT) "
                          f"{{ proxy_pass http://{silent.host}; }} }}")
        self.breaks(f"{http} {TREE} file_ops=read io_timeout=2", "has been silent for 2.0 s")

    def test_a_body_that_is_cut_off_gets_no_verdict(self):
        job = "filename=/b/o bs=1m size=1m rw=write verify=crc32c"
        self.passes(f"{self.serve()} {job}")
        http = self.serve("limit_rate 64k;", root=self.server.root)
        run = self.start(flags(f"{http} {job} verify_only=1 http_verbose=2"))
        wait_until(lambda: "bytes of data" in run.stderr.rpartition("> GET")[2]
                   .partition("< HTTP/1.1 200")[2], "the body to begin")
        self.server.kill()
        self.assertIn("bytes remaining to read", run.finish().stderr)
        self.assertNotIn("verify failed", run.stderr)

    @cases({"": "connect", "http_host=http://a": "HOST:PORT", "http_host=a,": "HOST:PORT",
            "http_host=a:b": "HOST:PORT", "http_host=me:hunter2@a": "password",
            "bsrange=1k-4k": "one bs", "http_mode=s3 http_s3_key=hunter2": "http_s3_keyid",
            "'http_swift_auth_token=hunter2\rX: y'": "line break",
            "http_mode=s3 http_s3_sse_customer_key=hunter2": "32 characters"})
    def test_bad_options(self, options, words):
        run = self.breaks(f"ioengine=http {NO_NAMES} {options}", words)
        self.assertNotIn("hunter2", run.stderr)


class Hosts(ServerSshCase, HttpCase):
    def test_two_hosts_share_a_tree(self):
        job = f"{self.serve()} {TREE} shared_tree=1 file_ops=create verify=crc32c"
        self.succeed(f"--client=node1 --client=node2 {flags(job)}")
        self.assertEqual((len(self.objects()), self.count("PUT", 201)), (40, 40))

    def test_two_hosts_write_their_own_blocks(self):
        job = f"{self.serve()} directory=/b size={MIB} bs=256k rw=write verify=crc32c"
        self.succeed(f"--client=node1 --client=node2 {flags(job)}")
        self.assertEqual(len(self.objects()), 8)
