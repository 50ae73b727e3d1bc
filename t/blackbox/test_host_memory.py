"""Prefilled patterns: the bytes that they leave, and who is blamed when a buffer is damaged."""

import re
import struct
from pathlib import Path

from .harness import DATA, KIB, Case, brio_only, cases, flags

PATTERN = b"abcdefg"
PREFILLED = f"verify=meta verify_pattern=0x{PATTERN.hex()}"
HEADER_BYTES = 48
MAGIC = b"\xca\xac\x81"
CELL = 4 * KIB
EILSEQ = 84


def buffer_pages(pid):
    """The pages of a worker's buffers, which are the memory that it keeps from a fork."""
    for start, end, vm_flags in re.findall(r"(?ms)^([0-9a-f]+)-([0-9a-f]+) .*?^VmFlags:(.*?)$",
                                           Path(f"/proc/{pid}/smaps").read_text()):
        if "dc" in vm_flags.split():
            yield from range(int(start, 16), int(end, 16), CELL)


@brio_only
class Damage(Case):
    PLACE = 3000

    def run_with_mask(self, options, mask, *faults):
        """Holds the job in its third write, and flips these bits in that write's buffer."""
        self.make_data(64 * KIB)
        storage = self.faultfs("write,nth=3,stall", *faults)
        run = self.start("--output-format=json " + flags(f"directory=mnt {PREFILLED} {options}"))
        self.wait_until(lambda: len(storage.requests("write")) == 3, "the third write")
        (pid,) = run.workers() or [run.pid]
        with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
            def read(address, size):
                memory.seek(address)
                return memory.read(size)
            (buffer,) = (page for page in buffer_pages(pid) if read(page, len(MAGIC)) == MAGIC)
            (byte,) = read(buffer + self.PLACE, 1)
            self.assertEqual(byte, PATTERN[self.PLACE % len(PATTERN)])
            memory.seek(buffer + self.PLACE)
            memory.write(bytes([byte ^ mask]))
        storage.release_stalls()
        return run.finish()

    @cases(["rw=write", "rw=write do_verify=0", "rw=write thread", "rw=randwrite verify_backlog=8",
            "rw=rw", "rw=write verify_async=2", "rw=write verify=crc32c"])
    def test_the_host_is_blamed(self, options):
        run = self.run_with_mask(options, 0x10)
        self.assertEqual((run.status, run.json["jobs"][0]["error"]), (1, EILSEQ))
        failures = run.json["brio"]["verify"][0]["failures"]
        self.assertEqual({failure["verdict"] for failure in failures}, {"host-memory"})
        for failure in failures:
            self.assertIn(f"byte {self.PLACE} ", failure["message"])

    def test_damage_after_the_device_was_blamed(self):
        run = self.run_with_mask("rw=write verify_backlog=1 continue_on_error=verify", 0x10,
                                 "write,at=1000,flip")
        failures = run.json["brio"]["verify"][0]["failures"]
        self.assertEqual([(failure["verdict"], failure["offset"]) for failure in failures],
                         [("corrupt", 0), ("host-memory", 2 * CELL)])

    def test_a_buffer_left_whole_raises_nothing(self):
        run = self.run_with_mask("rw=write", 0)
        (verify,) = run.json["brio"]["verify"]
        self.assertEqual((run.status, verify["verified_bytes"], verify["failures"]),
                         (0, 64 * KIB, []))


@brio_only
class Contents(Case):
    @cases({
        "rw=randrw": 0, "rw=rw": 0, "rw=randrw verify_backlog=3": 0,
        "rw=randwrite verify_backlog=3": 0, "rw=randrw verify_backlog=3 verify_offset=1000": 1000,
        "rw=randwrite verify_backlog=3 verify_offset=1000": 1000,
    })
    def test_each_write_holds_the_pattern(self, options, header_offset):
        for text, pattern_at in {
            PREFILLED: lambda offset: PATTERN,
            "verify=meta verify_pattern=0xee%o": lambda offset: b"\xee" + struct.pack("<Q", offset),
        }.items():
            expected = bytearray(self.make_data(1024 * KIB))
            ios = self.trace(f"bsrange=4k-32k {text} {options}").ios
            writes = [io for io in ios if io.direction == "write"]
            self.assertGreater(len({io.size for io in writes}), 4)
            self.assertIn("read", [io.direction for io in ios[:ios.index(writes[-1])]])
            found = self.read()
            for io in writes:
                end = io.offset + io.size
                expected[io.offset:end] = (pattern_at(io.offset) * io.size)[:io.size]
                for cell in range(io.offset, end, CELL):
                    head = slice(cell + header_offset, cell + header_offset + HEADER_BYTES)
                    self.assertEqual(struct.unpack_from("<3s13xQ", found[head]), (MAGIC, cell))
                    expected[cell:cell + HEADER_BYTES] = expected[head]
                    expected[head] = found[head]
            self.assertTrue(found == expected, f"{DATA} differs under {text}")
