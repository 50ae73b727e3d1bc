"""Draws the faults and the tears of a power cut. The rig or the trial then stores them."""

from collections import defaultdict
from dataclasses import dataclass

from .events import FLUSH, SECTOR, SYNC_WRITE

KINDS = ("flip", "noise", "drop", "misdirect")


@dataclass
class Fault:
    """The fields are those of LOG_IO_FAULT, which rig/log_io.c describes."""
    action: str
    nth: int
    position: int = 0
    file: str = ""

    def __str__(self):
        return f"{self.action} {self.nth} {self.position} {self.file}".strip()

    def pieces(self, write, chance):
        """What the write stores when it meets this fault, as a list of (file, offset, data)."""
        if self.action == "drop":
            return []
        if self.action == "misdirect":
            return [(self.file, self.position, write.data)]
        data = bytearray(write.data)
        at = self.position // 8 % len(data)
        if self.action == "flip":
            data[at] ^= 1 << self.position % 8
        else:
            sector = at - (write.offset + at) % SECTOR
            start, end = max(sector, 0), min(sector + SECTOR, len(data))
            data[start:end] = chance.randbytes(end - start)
        return [(write.file, write.offset, data)]


def draw_nth(chance, writes):
    """Late writes are preferred: fewer are overwritten, and more jobs have begun by then."""
    return 1 + int(max(chance.random(), chance.random()) * len(writes))


def draw_fault(chance, writes):
    action = chance.choice(KINDS)
    nth = draw_nth(chance, writes)
    if action == "misdirect":
        other = writes[int(chance.random() * len(writes))]
        return Fault(action, nth, other.offset + chance.choice((0, 0, 0, SECTOR)), other.file)
    # A third of the flips fall where a header is likely.
    return Fault(action, nth, chance.randrange(chance.choice((64 * 8, 1 << 20, 1 << 20))))


def draw_tears(chance, events):
    """The sectors that each write loses in a power cut after the events.

    A sector keeps the state that it had after any one of the writes since its last flush.
    """
    unflushed = defaultdict(lambda: defaultdict(list))
    for event in events:
        if event.kind == FLUSH:
            unflushed[event.file].clear()
        elif event.stores:
            for sector in event.sectors:
                if event.kind == SYNC_WRITE:
                    unflushed[event.file][sector].clear()
                else:
                    unflushed[event.file][sector].append(event)
    share_torn = chance.choice((0, 0.2, 0.7, 1))
    lost = defaultdict(set)
    for sectors in unflushed.values():
        for sector, writes in sectors.items():
            if writes and chance.random() < share_torn:
                for write in writes[chance.randrange(len(writes)):]:
                    lost[write].add(sector)
    return dict(lost)
