"""A job file, and the little that the model takes from its text: who checks, and in what order."""

from dataclasses import dataclass

READERS = ("read", "randread")


@dataclass(eq=False)
class Section:
    name: str
    level: int  # its prio=, by which the rig tells the sections apart
    verifies: bool
    only_reads: bool
    reads_back: bool
    trims: bool
    copies: int
    after: set  # the sections that end before it starts


class JobFile:
    """options has a dictionary for [global], and one for each section by name."""

    def __init__(self, options, ranks):
        self.options = options
        self.ranks = ranks
        self.sections = []
        earlier_stages = set()
        for level, name in enumerate(list(options)[1:], 1):
            own = {**options["global"], **options[name]}
            if "stonewall" in own:
                earlier_stages = set(self.sections)
            after = set(earlier_stages)
            for other in self.sections:
                if other.name == own.get("wait_for"):
                    after |= {other} | other.after
            rw = own.get("rw", "read").partition(":")[0]
            self.sections.append(Section(
                name, level, verifies=own.get("verify", "0") != "0", only_reads=rw in READERS,
                reads_back=own.get("do_verify") != "0",
                trims="trim" in rw or "trim_percentage" in own,
                copies=int(own.get("numjobs", 1)) * ranks, after=after))

    def __str__(self):
        lines = []
        for level, (name, options) in enumerate(self.options.items()):
            lines.append(f"[{name}]")
            lines += [f"{key}={value}" if value else key for key, value in options.items()]
            lines.append(f"prio={level}" if level else "prioclass=2")
        return "\n".join(lines) + "\n"

    def may_miss_the_last_run(self):
        """Whether the places that one run wrote may show nothing of the next."""
        return any(options.get("randrepeat") == "0" or options.get("verify") == "pattern"
                   for options in self.options.values())

    def needs_the_last_state(self):
        """Whether another run writes other bytes, with no header to say so."""
        given = [item for options in self.options.values() for item in options.items()]
        return ("randrepeat", "0") in given and ("verify", "pattern") in given

    def simpler(self):
        """Each job file that lacks one section or one option of this one."""
        for name in list(self.options)[1:] if len(self.sections) > 1 else []:
            yield JobFile({key: value for key, value in self.options.items() if key != name},
                          self.ranks)
        for name, options in self.options.items():
            for option in [key for key in options if key not in ("size", "rw", "verify")]:
                rest = {key: value for key, value in options.items() if key != option}
                yield JobFile({**self.options, name: rest}, self.ranks)
