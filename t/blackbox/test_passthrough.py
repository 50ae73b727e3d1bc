"""What io_uring_cmd refuses before it needs a device. t/devices/test_nvme.py has the rest."""

from .harness import KIB, Case, brio_only, cases, flags

SCHEME = "fdp=1 plid_select=scheme dp_scheme=scheme"


class Refusals(Case):
    @brio_only
    @cases({
        "rw=write": "/dev/ng0n1",
        "cmd_type=sg": "cmd_type",
        "pi_chk=GUARD,CRC": "'CRC' is not",
        "apptag=0x10000": "apptag",
        "rw=write num_range=2": "rw=trim",
        "rw=trim num_range=257": "num_range",
        "verify=crc32c verify_mode=compare": "verify=pattern",
        "rw=write write_mode=zeroes verify=crc32c": "no data",
        "rw=write sync_file_range=write:1": "page cache",
        "plids=1": "dataplacement=fdp",
        "fdp=1 plids=3-1": "'3-1' is not",
        "fdp=1 dataplacement=streams": "contradicts",
        "dataplacement=streams": "plids",
        "dataplacement=streams plids=0": "from 1",
        "fdp=1 plid_select=scheme": "dp_scheme",
        SCHEME: "line 2",
    })
    def test_refused(self, options, words):
        self.make_data(8 * KIB)
        self.write("scheme", "0, 4k, 1\n4k, 8k\n")
        self.refuse(flags(f"ioengine=io_uring_cmd filename=a.0.0 {options}"), words)

    @brio_only
    def test_other_engines_accept_only_off(self):
        job = self.job("size=8k fdp=0 dataplacement=none num_range=1 writefua=0 write_mode=write")
        self.assertEqual(job["read"]["io_kbytes"], 8)
        self.refuse(flags("size=8k fdp=1"), "io_uring_cmd")
