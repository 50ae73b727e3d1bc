"""What the tests of file_ops share."""

import re

# The three ways in which the operations are made.
WAYS = ["ioengine=psync", "iodepth=4", "ioengine=io_uring iodepth=4"]
ENTRY = re.compile(r"(?:brio-[0-9a-f]{10}-)?([frm])(\d+)")


def entries(folder, kinds="fr"):
    """The paths of the trees' files below the folder, in order of their numbers."""
    found = [(int(match[2]), path) for path in folder.rglob("*")
             if (match := ENTRY.fullmatch(path.name)) and match[1] in kinds]
    return [path for _, path in sorted(found)]


def totals(report, key="count"):
    """One figure of brio.file_ops for each operation, summed over the jobs."""
    sums = {}
    for row in report["brio"]["file_ops"]:
        sums[row["op"]] = sums.get(row["op"], 0) + row[key]
    return sums
