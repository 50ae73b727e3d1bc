"""sprandom, by the writes that reach the file. unit/sprandom.c has their effect on flash."""

from .harness import KIB, Case, brio_only, cases, flags

JOB = "rw=randwrite sprandom=1 size=1600k"


@brio_only
class Sprandom(Case):
    @cases({"": 460, "spr_op=0.5 spr_num_regions=7": 600,
            "norandommap random_generator=lfsr blockalign=4k": 460})
    def test_every_block_is_written(self, options, writes):
        offsets = self.trace(f"{JOB} offset=8k {options}").offsets
        self.assertEqual(len(offsets), writes)
        self.assertEqual(set(offsets), set(range(8 * KIB, 1608 * KIB, 4 * KIB)))

    def test_the_seed_decides_the_order(self):
        one, same, other = (self.trace(f"{JOB} randseed={seed}").offsets for seed in (1, 1, 2))
        self.assertEqual(one, same)
        self.assertNotEqual(one, other)

    def test_a_queue_writes_as_much(self):
        job = self.job(f"{JOB} ioengine=libaio iodepth=16 end_fsync=1")
        self.assertEqual(job["write"]["io_bytes"], 1840 * KIB)

    @cases({
        "rw=write": "rw=randwrite", "rw=randrw": "rw=randwrite", "rw=randwrite:4": "rw=randwrite",
        "bsrange=4k-8k": "one block size", "blockalign=512": "blockalign",
        "random_distribution=zipf:1.2": "random_distribution",
        "percentage_random=50": "percentage_random", "zonemode=strided zonesize=64k": "zonemode",
        "time_based runtime=1": "time_based", "loops=2": "loops", "io_size=1m": "io_size",
        "number_ios=5": "number_ios", "ramp_time=1": "ramp_time", "fsync=8": "fsync",
        "verify=crc32c": "verify", "numjobs=2 filename=a": "numjobs",
        "filename=a:b": "one target",
        "spr_num_regions=401": "400 blocks", "spr_num_regions=0": "spr_num_regions=0",
        "spr_op=15": "spr_op=15", "spr_op=0": "spr_op=0", "spr_op=1": "spr_op=1",
    })
    def test_refused(self, options, cause):
        self.refuse(flags(f"{JOB} {options}"), cause)
