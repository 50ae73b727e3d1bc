"""Draws a job file. A table is a list of rows, and a row gives each choice its weight."""

from .job_file import JobFile

MPI_SHARE = 0.01

FORMATS = [
    {"verify=crc32c": 12, "verify=meta": 3, "verify=crc7": 2, "verify=crc16": 1, "verify=crc64": 1,
     "verify=pattern verify_pattern=0x1122334455": 1, "verify=pattern verify_pattern=0xff%o": 1,
     "verify=pattern verify_pattern=%o": 1, "verify=pattern_hdr verify_pattern=0xdeadbeef": 1,
     "verify=crc32c verify_pattern=0xa5": 1, 'verify=crc32c verify_pattern="at"%o': 1,
     "verify=meta verify_pattern=%o verify_pattern_interval=512": 1,
     "verify=crc32c dedupe_percentage=40": 2, "verify=meta dedupe_percentage=40": 1,
     "verify=crc7 dedupe_percentage=60 dedupe_mode=working_set dedupe_working_set_percentage=30": 1,
     "verify=crc32c buffer_compress_percentage=50": 2,
     "verify=meta buffer_compress_percentage=90 buffer_compress_chunk=1k": 1,
     "verify=crc16 buffer_compress_percentage=50 dedupe_percentage=30": 1},
    {"": 20, "verify_interval=512": 2, "verify_offset=100": 1},
]

ENGINES = [
    {"": 8, "ioengine=sync": 1, "ioengine=pvsync": 1, "ioengine=vsync iodepth=4": 1,
     "ioengine=libaio iodepth=4": 2, "ioengine=libaio iodepth=16 iodepth_batch=4 iodepth_low=8": 1},
    {"": 1, "thread": 1},
    {"": 12, "verify_async=2": 1},
    {"": 12, "randseed=7": 2, "randrepeat=0": 1},
]

# Where a job works. A reader takes this from a writer.
PLACES = [
    {"filename=f": 14, "filename=g": 2, "filename=f:g": 1, "filename=f numjobs=2": 3,
     "filename=f numjobs=3": 1, "filename=f numjobs=2 offset_increment=48k": 1,
     "filename=f numjobs=2 offset_increment=12k": 1, "filename_format=n.$jobnum numjobs=2": 1,
     "filename_format=m.$filenum nrfiles=2": 1,
     "filename_format=m.$filenum nrfiles=2 openfiles=1 file_service_type=random": 1},
    {"size=48k": 5, "size=24k": 3},
]
RANK_PLACES = [
    {"filename=f": 2, "filename=f offset=$rank*48k": 4, "filename=f.$rank": 2,
     "filename=f offset=$rank*12k": 1, "filename=f.$rank numjobs=2": 1,
     "filename=f offset=$nextrank*48k": 2, "filename=f.$nextrank": 1, "filename=f:g": 0.5,
     "filename=f offset=$rank*24k numjobs=2 offset_increment=48k": 0.5},
    PLACES[1],
]
SHIFTS = [{"": 20, "offset=12k": 3, "offset=48k": 3, "offset=512": 1, "offset=1001": 1}]

# A writer drawn from these two alone writes all of its range.
WHOLE_SIZES = [{"bs=4k": 8, "bs=2k": 2, "bs=12k": 2, "bs=1536": 1, "bs=1k": 1}]
WHOLE_ORDERS = [{"rw=write": 4, "rw=randwrite": 4, "rw=randwrite random_generator=lfsr": 1,
                 "rw=trimwrite": 0.4, "rw=randtrimwrite": 0.4},
                {"": 6, "loops=2": 1, "loops=3": 0.5, "io_size=120k": 1}]

SIZES = [{**WHOLE_SIZES[0], "bs=512 size=12k": 1, "bs=4000": 1, "bs=1001 size=20001": 1,
          "bs=4k size=30001": 1, "bsrange=1k-8k": 2, "bssplit=512/20:4k/50:12k/30": 1,
          "bsrange=1k-8k bs_unaligned": 1, "bs=2k,8k": 1, "bs=8k blockalign=1k": 1}]
ORDERS = [
    {"rw=write": 4, "rw=write:4k": 1, "rw=write:1k": 1, "rw=write:100": 0.5, "rw=rw": 1,
     "rw=randwrite": 4, "rw=randrw": 2, "rw=randrw rwmixread=90": 0.3, "rw=randwrite:4": 1,
     "rw=randwrite norandommap": 3, "rw=randwrite percentage_random=50": 1,
     "rw=randwrite:2 rw_sequencer=identical": 0.5,
     "rw=randwrite random_distribution=zipf:1.2": 1, "rw=randrw random_distribution=pareto:0.3": 1,
     "rw=randwrite random_distribution=normal:10": 0.5,
     "rw=randwrite random_distribution=zoned:70/20:30/80": 0.5,
     "rw=write zonemode=strided zonesize=12k zoneskip=12k": 0.5,
     "rw=trimwrite": 0.5, "rw=randtrimwrite norandommap": 0.5},
    {"": 10, "loops=2": 2, "loops=3": 1, "io_size=120k": 2, "io_size=16k": 2, "number_ios=5": 1,
     "time_based runtime=10ms thinktime=200us": 2, "runtime=4ms thinktime=400us": 1,
     "time_based runtime=6ms ramp_time=3ms thinktime=200us": 0.5},
    {"": 20, "trim_percentage=30": 1, "trim_percentage=50 trim_backlog=4": 0.5},
]

CHECKS = [
    {"": 3, "do_verify=0": 1},
    {"": 8, "verify_backlog=1": 1, "verify_backlog=5": 1,
     "verify_backlog=8 verify_backlog_batch=3": 1},
    # A pause makes jobs that run together take turns.
    {"": 3, "thinktime=50us": 1},
]
FLUSHES = [{"": 8, "fsync=1": 1, "fsync=4": 1, "end_fsync=1": 1}]
CRASH_FLUSHES = [{"": 1, "fsync=1": 2, "fsync=4": 4, "fdatasync=7": 2, "sync=dsync": 1}]

READS = [{"rw=read": 4, "rw=randread": 2, "rw=read:12k": 0.5, "rw=randread norandommap": 0.5},
         {"": 8, "bs=12k": 1, "bs=24k": 1, "bs=1k": 0.5},
         {"": 8, "loops=2": 1, "io_size=12k": 1, "time_based runtime=5ms thinktime=200us": 0.5}]
UNVERIFIED = [{"rw=randtrim io_size=12k verify=0": 1, "rw=randwrite io_size=12k verify=0": 1,
               "rw=randread verify=0": 1}]


def pick(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def draw(chance, *tables):
    """An option from a later row replaces one from an earlier row."""
    words = [word for table in tables for row in table for word in pick(chance, row).split()]
    return {key: value for key, _, value in (word.partition("=") for word in words)}


def draw_writer(chance, whole, crashes):
    shape = (WHOLE_SIZES, WHOLE_ORDERS) if whole else (SIZES, ORDERS)
    return draw(chance, CHECKS, CRASH_FLUSHES if crashes else FLUSHES, *shape)


def draw_reader(chance, writer, ranks):
    place = {key: value for key, value in writer.items()
             if key.startswith(("filename", "offset", "bs")) or key in ("size", "nrfiles")}
    if "offset_increment" in writer or "$jobnum" in writer.get("filename_format", ""):
        place["numjobs"] = writer["numjobs"]
    if ranks > 1 and chance.random() < 0.7:
        place = {key: value.replace("$rank", "$nextrank") for key, value in place.items()}
    return {**place, **draw(chance, READS)}


def draw_start(chance, earlier, ranks, together):
    """wait_for acts within one host, so it would not order the jobs of two ranks."""
    if not earlier or chance.random() < together:
        return {}
    if ranks == 1 and chance.random() < 0.25:
        return {"wait_for": earlier[-1] if chance.random() < 0.8 else chance.choice(earlier)}
    return {"stonewall": ""}


def draw_job_file(chance, crashes, mpi_share):
    ranks = 2 if not crashes and chance.random() < mpi_share else 1
    options = {"global": draw(chance, FORMATS, ENGINES)}
    if ranks > 1:
        options["global"]["unique_filename"] = "0"

    def add(role, section, together):
        earlier = list(options)[1:]
        start = draw_start(chance, earlier, ranks, together)
        options[f"{role}{len(options)}"] = {**start, **section}

    has_reader = chance.random() < (0.3 if ranks == 1 else 0.6)
    writers = []
    for _ in range(pick(chance, {1: 10, 2: 6, 3: 2})):
        # A reader of bytes that nothing wrote may raise an alarm, and such a file proves little.
        whole = chance.random() < (0.9 if has_reader and not writers else 0.15)
        place = draw(chance, PLACES) if ranks == 1 else draw(chance, RANK_PLACES)
        writer = {**draw(chance, SHIFTS), **place, **draw_writer(chance, whole, crashes)}
        if writers and chance.random() < 0.4:
            writer = {**{key: value for key, value in writer.items() if not key.startswith("bs")},
                      **{key: value for key, value in writers[0].items() if key.startswith("bs")}}
        if writers and not has_reader and chance.random() < 0.1:
            writer.update(draw(chance, FORMATS))
        writers.append(writer)
        add("writer", writer, together=0.35)
        if has_reader and chance.random() < 0.15:
            add("reader", draw_reader(chance, writers[0], ranks), together=0.2)
    if chance.random() < 0.04:
        add("other", {"filename": "f", "size": "24k", **draw(chance, UNVERIFIED)}, together=0.5)
    if has_reader:
        add("reader", draw_reader(chance, writers[0], ranks), together=0.15)
    return JobFile(options, ranks)
