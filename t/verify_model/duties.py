"""What a command owes: the bytes that it must read, and the reads that must raise an alarm."""

from collections import defaultdict

from .events import READ, TRIM
from .history import may_stand, precedes


def first_byte(masks):
    return next((f"{file} at {(mask & -mask).bit_length() - 1}"
                 for file, mask in masks.items() if mask), None)


def not_read_back(history):
    """A place that a writer with do_verify=1 did not read after its last write there, or None."""
    unread = defaultdict(lambda: defaultdict(int))
    for event in history.last_run():
        if event.verifiable and event.section.reads_back:
            if event.is_job_write and event.vouched:
                unread[event.section][event.file] |= event.mask
            elif event.kind in (READ, TRIM):
                unread[event.section][event.file] &= ~event.mask
    return next(filter(None, map(first_byte, unread.values())), None)


def not_checked(history, check):
    """A place that the last run wrote with verify, and that the check did not read, or None."""
    unread = defaultdict(int)
    for event in history.last_run():
        if event.is_job_write and event.verifiable:
            if event.vouched:
                unread[event.file] |= event.mask
        elif event.stores:
            unread[event.file] &= ~event.mask
    for event in check:
        if event.kind == READ and event.verifiable:
            unread[event.file] &= ~event.mask
    return first_byte(unread)


def reads_unverifiable(history, events, section):
    """Whether a plain reader met bytes that the run left unwritten, trimmed, unstamped or torn.

    Its alarm is then no false one.
    """
    reads = [event for event in events if event.section is section and event.kind == READ]
    if not (section.only_reads and reads):
        return False
    stamped, spoiled = defaultdict(int), defaultdict(int)
    for write in history.last_run():
        if write.stores and not precedes(reads[0], write):
            if write.is_job_write and write.verifiable and write not in history.lost_sectors:
                stamped[write.file] |= write.mask
                spoiled[write.file] &= ~write.mask
            else:
                spoiled[write.file] |= write.mask
    return any(read.mask & (spoiled[read.file] | ~stamped[read.file]) for read in reads)


def is_wrong(read, start, end, writes):
    """Whether no healthy run could have given the read these bytes."""
    standing = may_stand(writes, read)
    if not all(write and write.verifiable for write in standing):
        return False
    return all(write.part(start, end) != read.part(start, end) for write in standing)


def deciding_reads(history, read, events):
    """Of the events of one segment, the reads by this one's section that must all be wrong.

    A writer's check is among its reads after its last write. A mixed job makes others, which the
    log cannot tell from it. A plain reader may read again what seems bad, so its last read decides.
    """
    section = read.section
    own = [event for event in events if event.section is section]
    reads = [event for event in own if event.kind == READ and event.run == read.run]
    if section.only_reads:
        return reads[-1:]
    writes = [event for event in own
              if event.stores and event.vouched and event.run == history.last_writing_run]
    is_check = read.run != history.last_writing_run
    if not writes or not (is_check or section.reads_back):
        return []
    return [event for event in reads if event.index > writes[-1].index]


def alarm_owed(history, damaged_reads, zeros_may_stand):
    """A place where a job that was asked to check read wrong bytes, or None."""
    for read in damaged_reads:
        if not read.verifiable:
            continue
        for start, end, events in history.segments(read):
            if zeros_may_stand and not any(read.part(start, end)):
                continue
            writes = [event for event in events if event.stores]
            reads = deciding_reads(history, read, events)
            if read in reads and all(is_wrong(each, start, end, writes) for each in reads):
                return f"{read.section.name} read {read.file} at {start}"
    return None


def hides_its_run(history, victim):
    """Whether the victim is all that is left of its section's last run.

    Losing it loses that whole run, which only a fresh state can show.
    """
    left = defaultdict(int)
    for write in history.last_run():
        if write.stores and write is not victim:
            if write.section is victim.section and write.is_job_write:
                left[write.file] |= write.mask
            else:
                left[write.file] &= ~write.mask
    return not any(left.values())
