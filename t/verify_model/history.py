"""All that the commands did to the files, and from that, what each byte should hold."""

from collections import defaultdict

from .events import READ, SECTOR


def precedes(first, second):
    """Whether first had to come before second, by the job file or the order of the commands."""
    if first.index >= second.index:
        return False
    if first.run != second.run or first.section is None or second.section is None:
        return True
    if first.section is second.section:
        return first.section.copies == 1 or first.thread == second.thread
    return first.section in second.section.after


def put(image, offset, data):
    if len(image) < offset:
        image.extend(bytes(offset - len(image)))
    image[offset:offset + len(data)] = data


class History:
    """A run is a command that writes, with the command that resumes it. A check is a run too."""

    def __init__(self):
        self.events = []
        self.run = 0
        self.last_writing_run = 0
        self.images = defaultdict(bytearray)  # what healthy storage holds now
        self.lost_sectors = {}  # of each write that a power cut tore

    def add(self, events, resumes, checks):
        """Returns the reads among the events that got other bytes than healthy storage holds."""
        self.run = self.last_writing_run if resumes else self.run + 1
        if not checks:
            self.last_writing_run = self.run
        damaged = []
        for event in events:
            event.index, event.run = len(self.events), self.run
            self.events.append(event)
            image = self.images[event.file]
            if event.stores:
                put(image, event.offset, event.data)
            elif event.kind == READ:
                if image[event.offset:event.end].ljust(len(event.data), b"\0") != event.data:
                    damaged.append(event)
        return damaged

    def last_run(self):
        return [event for event in self.events if event.run == self.last_writing_run]

    def tear(self, lost_sectors):
        self.lost_sectors = lost_sectors
        self.images = self.replay({})

    def replay(self, replaced):
        """The files' bytes, had each write in replaced stored its list of (file, offset, data)."""
        images = defaultdict(bytearray)
        for write in (event for event in self.events if event.stores):
            pieces = [(write.file, write.offset, write.data)]
            if write in replaced:
                pieces = replaced[write]
            elif write in self.lost_sectors:
                spans = [(max(write.offset, sector * SECTOR), (sector + 1) * SECTOR)
                         for sector in write.sectors if sector not in self.lost_sectors[write]]
                pieces = [(write.file, start, write.part(start, end)) for start, end in spans]
            for file, offset, data in pieces:
                put(images[file], offset, data)
        return images

    def segments(self, read):
        """Cuts a read at sectors and at the edges of all I/O. Yields each part, with its I/O."""
        near = [event for event in self.events if event.file == read.file
                and event.offset < read.end and read.offset < event.end]
        edges = {edge for event in near for edge in (event.offset, event.end)}
        edges.update(sector * SECTOR for sector in read.sectors)
        edges = sorted(edge for edge in edges if read.offset <= edge <= read.end)
        for start, end in zip(edges, edges[1:]):
            yield start, end, [event for event in near if event.covers(start, end)]


def may_stand(writes, read):
    """Of the writes to one segment, those that healthy storage could give the read.

    A write is ruled out by a later one that is known to have come between it and the read. None
    stands for what the file held before any write.
    """
    known = [write for write in writes if write.vouched and precedes(write, read)]
    standing = [write for write in writes if not precedes(read, write) and (
        not write.vouched or not any(precedes(write, later) for later in reversed(known)))]
    return standing if known else [None, *standing]
