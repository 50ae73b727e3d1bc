"""The saved verify states. The model takes one number from them: the count of flushed writes."""

import re
from collections import Counter


def read_states(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.state")}


def replace_states(folder, states):
    for path in folder.iterdir():
        path.unlink()
    for name, text in states.items():
        (folder / name).write_bytes(text)


def mark_unvouched(events, sections, before, after):
    """Marks the writes of an interrupted command that its states do not count as flushed.

    The log does not say which copy of a job a thread is, so all get the lowest count among them.
    """
    counts = {section: [] for section in sections}
    for name, text in after.items():
        if text != before.get(name):
            owner, = (section for section in sections if f"-{section.name}-" in name)
            counts[owner].append(int(re.search(rb"^flushed_writes (\d+)$", text, re.M)[1]))
    seen = Counter()
    for event in events:
        if event.stores and event.verifiable:
            saved = counts[event.section]
            flushed = min(saved) if len(saved) == event.section.copies else 0
            event.vouched = seen[event.thread] < flushed
            seen[event.thread] += event.is_job_write
