"""What each option of verify changes."""

import hashlib
import os
import re
import struct

from .harness import DATA, KIB, VerifyCase, cases, flags, needs

JOB = "rw=write bs=4k size=32k verify=crc32c"
BLOCK = 4 * KIB
HEADER = 48
MAGIC = b"\xca\xac\x81"

TYPES = {"meta": 1, "md5": 2, "crc64": 3, "crc32": 4, "crc32c": 5, "crc32c-intel": 5, "crc16": 7,
         "crc7": 8, "sha256": 9, "sha512": 10, "sha3-224": 11, "sha3-256": 12, "sha3-384": 13,
         "sha3-512": 14, "xxhash": 15, "sha1": 16}


class Blocks(VerifyCase):
    def headers(self):
        return [match.start() for match in re.finditer(MAGIC + b"\x05..\0\0", self.read(), re.S)]

    @cases(TYPES)
    def test_checksum(self, name, number):
        job = f"{JOB} verify={name}"
        self.assertEqual(self.passes(job).verified, 32 * KIB)
        self.assertEqual(struct.unpack_from("<3sBI8xQ", self.read(), BLOCK),
                         (MAGIC, number, BLOCK, BLOCK))
        self.flip(BLOCK + 1000)
        self.assertEqual(self.fails(f"{job} rw=read").verdicts, [("corrupt", BLOCK)])

    @cases({"md5": 16, "sha1": 20, "sha256": 64, "sha512": 128, "sha3-256": 32})
    def test_digest_is_the_standard_one(self, name, field_bytes):
        self.passes(f"{JOB} verify={name}")
        block = self.read()[:BLOCK]
        digest = hashlib.new(name.replace("-", "_"), block[HEADER + field_bytes:]).digest()
        self.assertEqual(block[HEADER:HEADER + len(digest)], digest)

    @cases({"": (0, BLOCK), "verify_interval=1k": (0, KIB), "verify_offset=200": (200, BLOCK),
            "verify_interval=512 verify_offset=64": (64, 512), "bsrange=2k-8k": (0, 2 * KIB)})
    def test_place_of_headers(self, options, first, step):
        self.passes(f"{JOB} {options}")
        self.assertEqual(self.headers(), list(range(first, 32 * KIB, step)))

    @cases({"0xa1b2c3": b"\xa1\xb2\xc3", "'\"text\"'": b"text", "\"'pattern'\"": b"from a file\n"})
    def test_pattern(self, text, pattern):
        self.write("pattern", "from a file\n")
        job = f"{JOB} verify=pattern verify_pattern={text}"
        self.assertIn("no header", self.passes(job).cannot_see)
        self.assertEqual(self.read(), (pattern * BLOCK)[:BLOCK] * 8)
        self.flip(BLOCK + 7)
        (failure,) = self.fails(f"{job} rw=read").failures
        self.assertEqual((failure["verdict"], failure["evidence"]["first_bad_offset"]),
                         ("corrupt", BLOCK + 7))

    @cases({"": BLOCK, "verify_pattern_interval=512": 512})
    def test_offset_in_a_pattern(self, options, step):
        self.passes(f"{JOB} verify=pattern verify_pattern=%o {options}")
        self.assertEqual(self.read(), b"".join(struct.pack("<Q", offset) * (step // 8)
                                               for offset in range(0, 32 * KIB, step)))

    def test_pattern_under_a_header(self):
        job = f"{JOB} verify=meta verify_pattern=0x5a"
        self.assertIn("torn", self.passes(job).cannot_see)
        first = self.read()[:BLOCK]
        self.assertEqual((first[:3], set(first[HEADER:])), (MAGIC, {0x5a}))
        self.passes(job)
        self.patch(0, first)
        self.assertEqual(self.fails(f"{job} verify_only").verdicts, [("stale", 0)])

    @cases({"verify_offset=4090": "verify_offset", "verify_interval=32": "verify_interval",
            "verify=pattern": "verify_pattern", "verify=0 verify_only": "verify_only"})
    def test_refused(self, options, word):
        self.refuse(flags(f"{JOB} {options}"), word)


class Order(VerifyCase):
    @cases({
        "": "wwwwwwwwrrrrrrrr",
        "loops=2 size=8k": "wwrrwwrr",
        "do_verify=0": "wwwwwwww",
        "verify_backlog=3": "wwwrrrwwwrrrwwrr",
        "verify_backlog=3 verify_backlog_batch=1": "wwwrwwwrwwrrrrrr",
    })
    def test_reads_and_writes(self, options, expected):
        ios = self.trace(f"{JOB} {options}").ios
        self.assertEqual("".join(io.direction[0] for io in ios if io.file == DATA), expected)

    def test_verify_only_writes_nothing(self):
        self.passes(JOB)
        before = self.read(), self.state()
        ios = self.trace(f"{JOB} verify_only").ios
        self.assertEqual([io.direction for io in ios], ["read"] * 8)
        self.assertEqual((self.read(), self.state()), before)

    @cases({"": 4, "serialize_overlap=1": 1, "verify=crc32c": 1})
    def test_overlapping_writes_wait(self, options, depth):
        self.make_data(32 * KIB)
        rig = self.faultfs("write,delay_ms=100")
        self.job("directory=mnt rw=write:-4k number_ios=4 ioengine=libaio "
                 f"direct=1 iodepth=4 {options}")
        self.assertEqual(max(write.depth for write in rig.requests("write")), depth)

    @needs("two CPUs")
    def test_async_threads_and_their_cpus(self):
        cpu = max(os.sched_getaffinity(0))
        run = self.start(flags(f"{JOB} verify_backlog=1 time_based runtime=50 thinktime=10ms "
                               f"verify_async=3 verify_async_cpus={cpu}"))

        def pinned():
            return sum(os.sched_getaffinity(int(task.name)) == {cpu} for task in run.tasks())
        self.wait_until(lambda: pinned() >= 3, "the threads")
        self.assertEqual(pinned(), 3)


class Failures(VerifyCase):
    def damage(self, *offsets):
        self.passes(JOB)
        for offset in offsets:
            self.flip(offset)

    @cases({"": 2, "verify_fatal=1": 1, "verify_async=2": 2})
    def test_fatal(self, options, count):
        self.damage(1000, 5 * BLOCK + 1000)
        self.assertEqual(len(self.fails(f"{JOB} verify_only {options}").failures), count)

    @cases({"": 8, "continue_on_error=verify": 24})
    def test_later_passes(self, options, writes):
        self.faultfs("write,nth=1,drop")
        run = self.attempt(flags(f"{JOB} output-format=json directory=mnt loops=3 {options}"))
        self.assertEqual(run.json["jobs"][0]["write"]["total_ios"], writes)
        self.assertEqual(run.json["brio"]["verify"][0]["bad_blocks"], 1)

    @cases({"": "", "aux-path=aux": "aux/"})
    def test_dump(self, options, folder):
        (self.folder / "aux").mkdir()
        self.passes(f"{JOB} {options}")
        good = self.read()
        self.flip(BLOCK + 1000)
        self.fails(f"{JOB} verify_only {options}")
        self.assertEqual(len(self.sizes()), 2)
        self.fails(f"{JOB} verify_only verify_dump=1 {options}")
        for suffix, data in ("expected", good), ("received", self.read()):
            self.assertEqual(self.read(f"{folder}{DATA}.{BLOCK}.{suffix}"), data[BLOCK:2 * BLOCK])

    def test_write_sequence(self):
        self.faultfs("write,nth=9,drop")
        outcome = self.passes(f"{JOB} directory=mnt loops=2 verify_write_sequence=0")
        self.assertIn("earlier pass", outcome.cannot_see)

    def test_header_seed(self):
        self.faultfs("write,nth=9,drop")
        self.passes(f"{JOB} directory=mnt")
        outcome = self.passes(f"{JOB} directory=mnt verify_header_seed=0")
        self.assertIn("earlier run", outcome.cannot_see)

    def test_a_read_job_finds_blocks_that_were_never_written(self):
        self.make_data(32 * KIB)
        self.assertEqual(self.fails(f"{JOB} rw=randread").verdicts, [("lost", 0)])


class Findings(VerifyCase):
    def test_none_when_all_was_read(self):
        outcome = self.passes(JOB)
        self.assertEqual((outcome.findings, outcome.cannot_see), ({}, ""))

    @cases({"do_verify=0": "do_verify", "verify=null": "null", "ioengine=null": "null"})
    def test_unverified_writes(self, options, cause):
        outcome = self.passes(f"{JOB} {options}")
        finding = outcome.findings["unverified-writes"]
        self.assertEqual(finding["job"], "a")
        self.assertIn(cause, finding["message"])
        self.assertEqual(finding["evidence"], {
            "written_bytes": outcome.jobs[0]["write"]["io_bytes"], "verified_bytes": 0})

    def test_in_normal_output(self):
        self.assertIn("do_verify is 0", " ".join(
            self.succeed(flags(f"{JOB} do_verify=0")).stdout.split()))

    @cases(["rw=read do_verify=0", "rw=randrw rwmixread=100"])
    def test_reads_that_check_nothing(self, options):
        self.make_data(32 * KIB)
        self.assertIn("unverified-writes", self.passes(f"{JOB} {options}").findings)

    @cases({"rw=randrw": "own reads", "rw=read bs=12k": "tail"})
    def test_blind_spot(self, options, words):
        self.passes(JOB)
        self.assertIn(words, self.passes(f"{JOB} {options}").cannot_see)

    def test_jobs_that_share_a_range(self):
        self.assertIn("several jobs", self.passes(f"{JOB} numjobs=2 filename=x").cannot_see)


class ChecksumSpeeds(VerifyCase):
    def test_named(self):
        lines = self.succeed("--crctest=crc32c,crc16").stdout.splitlines()
        self.assertEqual({re.fullmatch(r"(\w+):\s+[\d.]+ MiB/sec", line)[1] for line in lines},
                         {"crc32c", "crc16"})

    def test_unknown(self):
        self.refuse("--crctest=crc33", "crc33")
