"""Reads the log that rig/log_io.c keeps of one command."""

import struct
from dataclasses import dataclass

READ, WRITE, SYNC_WRITE, TRIM, FLUSH = range(5)
SECTOR = 512
HEADER = struct.Struct("=QI20x")
RECORD = struct.Struct("=QIIII40s")


@dataclass(slots=True, eq=False)
class Event:
    """An operation. data is what a write meant to store, what a read got, or a trim's zeros."""
    kind: int
    file: str
    offset: int
    end: int
    data: bytes
    section: object  # None for the layout of a file
    thread: int
    # History.add() numbers the events, and their runs.
    index: int = 0
    run: int = 0
    # False after an interruption, unless a saved state counts the write as flushed.
    vouched: bool = True

    @property
    def stores(self):
        return WRITE <= self.kind <= TRIM

    @property
    def is_job_write(self):
        return self.kind in (WRITE, SYNC_WRITE) and self.section is not None

    @property
    def verifiable(self):
        return self.section is not None and self.section.verifies

    @property
    def mask(self):
        """The range as an integer with a bit for each byte of the file."""
        return (1 << self.end) - (1 << self.offset)

    @property
    def sectors(self):
        return range(self.offset // SECTOR, (self.end - 1) // SECTOR + 1)

    def covers(self, start, end):
        return self.offset <= start and end <= self.end

    def part(self, start, end):
        return self.data[start - self.offset:end - self.offset]


def read_log(path, sections):
    """The events, and the write among them that met the rig's fault, or None."""
    with open(path, "rb") as log:
        used, faulted = HEADER.unpack(log.read(HEADER.size))
        text = log.read(used)
    by_level = {section.level: section for section in sections}
    events, at = [], 0
    while at < used:
        offset, length, kind, level, thread, name = RECORD.unpack_from(text, at)
        at += RECORD.size + length
        events.append(Event(kind, name.rstrip(b"\0").decode(), offset, offset + length,
                            text[at - length:at], by_level.get(level), thread))
    return events, events[faulted - 1] if faulted else None
