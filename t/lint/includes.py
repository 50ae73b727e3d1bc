"""Checks that the includes of the C files named as arguments point down the module layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the top down. A module includes itself and any lower layer, but not its neighbours.
LAYERS = [
    ["fio"],
    ["cli"],
    ["study", "record"],
    ["cluster"],
    ["run/supervisor", "report"],
    ["run/findings", "run/logs"],
    ["run/worker"],
    ["run"],
    ["job/plan"],
    ["job/check"],
    ["job/parse"],
    ["job"],
    ["workload", "integrity", "engines", "result", "io_u"],
    ["ioengine", "stats"],
    ["sys", "crc"],
    ["lib"],
]
DEPTH = {module: depth for depth, layer in enumerate(LAYERS) for module in layer}

# Files in the root that are part of a folder's module, by stem.
ROOT_FILES = {"options": "job/parse", "verify": "integrity"}

# Modules that see less than their layer would allow: only these modules and headers.
ONLY = {
    "report": {"lib", "result", "stats/latency.h", "stats/levels.h", "stats/max_t.h",
               "stats/ranks.h"},
    "record": {"lib", "sys", "workload", "report/units.h"},
    "engines": {"ioengine", "sys", "lib", "crc/guard.h"},
}

# Headers that a module may include although they are not below it.
ALSO = {"run/supervisor": {"report/report.h"}}

INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"')


def module_of(path: str) -> str:
    folders = Path(path).parts[:-1]
    if folders:
        return "/".join(folders[:2]) if "/".join(folders[:2]) in DEPTH else folders[0]
    stem = Path(path).stem
    return ROOT_FILES.get(stem, stem)


def objection(source: str, header: str) -> str | None:
    """Says why the source may not include the header, if it may not."""
    user, used = module_of(source), module_of(header)
    if used not in DEPTH or ".." in Path(header).parts:
        return "name a header of the project by its path from the root"
    if used == user or header in ALSO.get(user, ()):
        return None
    if user in ONLY and not ONLY[user] & {used, header}:
        return f"{user} may include only {', '.join(sorted(ONLY[user]))}"
    if user.startswith("run") and used.startswith("job/"):
        return "a run sees plans, and never options"
    if DEPTH[used] <= DEPTH[user]:
        return f"{used} is not below {user}"
    return None


def faults(source: str, text: str) -> Iterator[str]:
    if module_of(source) not in DEPTH:
        yield f"{source}: belongs to no module in the layers of t/lint/includes.py"
        return
    for number, line in enumerate(text.split("\n"), 1):
        if (match := INCLUDE.match(line)) and (reason := objection(source, match[1])):
            yield f'{source}:{number}: includes "{match[1]}": {reason}'


def main(sources: list[str]) -> int:
    if not sources:
        sys.exit("usage: includes.py FILE...")
    found = [fault for source in sources for fault in faults(source, Path(source).read_text())]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
