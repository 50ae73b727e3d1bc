"""Runs the commands of one job file in its folder, and judges each against the model."""

import shutil

from . import duties
from .command import Command
from .faults import KINDS, draw_fault, draw_tears
from .history import History
from .states import mark_unvouched, read_states

PASSED = "passed"
NOT_OWED = "not owed"  # a fault changed the files, but no check had to see it
CAUGHT = "caught"
EXCUSED = "excused"  # an alarm over bytes that verify had not written, or could not know
REFUSED = "refused"
FALSE_ALARM, MISS, ERROR = FAILURES = "false alarm", "miss", "error"


class Ended(Exception):
    """The trial has its result, and no later command could be judged."""

    def __init__(self, result, cause="", detail=""):
        self.result, self.cause, self.detail = result, cause, detail


class Trial:
    def __init__(self, folder, job_file, chance):
        self.folder, self.job_file, self.chance = folder, job_file, chance
        self.state_folder = folder / "state"
        self.commands = 0
        self.step = ""
        self.transcript = []
        self.fault = None  # the one that has been injected
        self.victim = None
        self.interrupted = False
        self.state_is_fresh = True
        folder.mkdir()
        (folder / "job.fio").write_text(str(job_file))
        self.start_afresh()

    def start_afresh(self):
        self.history = History()
        for name in "data", "state":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for name in "data", "data/a", "data/b", "state":
            (self.folder / name).mkdir()
        self.transcript.append("rm -f data/*/* state/*")

    def note(self, text):
        self.transcript.append(f"# {text}")

    def writes(self):
        """The last run's writes that a fault may meet."""
        return [event for event in self.history.last_run() if event.is_job_write and event.vouched]

    def write(self, step, fault=None, resumes=False):
        self.run(step, ["--resume"] * resumes, fault, resumes, checks=False)

    def write_elsewhere(self):
        """Runs the job file on other targets, with the same folder for its states."""
        history, self.history = self.history, History()
        self.run("write to other targets", [], None, resumes=False, checks=False, targets="b")
        self.history = history

    def check(self, step, loads_state):
        flags = ["--verify_only"] + ["--verify_state_load=1"] * loads_state
        self.run(step, flags, None, resumes=False, checks=True)

    def cut_power(self):
        self.history.tear(draw_tears(self.chance, self.history.last_run()))
        self.store(self.history.images)
        self.note(f"a power cut tears {len(self.history.lost_sectors)} unflushed writes")

    def damage(self):
        """Leaves the files as if one write of the last run had met a fault."""
        writes = self.writes()
        if writes:
            self.fault = draw_fault(self.chance, writes)
            self.victim = victim = writes[self.fault.nth - 1]
            self.store(self.history.replay({victim: self.fault.pieces(victim, self.chance)}))
            self.note(f"{self.fault}: {victim.section.name}'s write of {len(victim.data)} bytes "
                      f"to {victim.file} at {victim.offset}")

    def store(self, images):
        for name in list(self.history.images):
            with open(self.folder / "data" / name, "r+b") as file:
                size = len(file.read())
                file.seek(0)
                file.write(images[name][:size].ljust(size, b"\0"))

    def run(self, step, flags, fault, resumes, checks, targets="a"):
        stops = fault is not None and fault.action not in KINDS
        states = read_states(self.state_folder) if stops else None
        self.step = step
        self.commands += 1
        flags = [f"--directory=data/{targets}", *flags]
        command = Command(self.folder, self.job_file, flags, fault)
        self.transcript.append(command.line)
        damaged_reads = self.history.add(command.events, resumes, checks)
        stopped = stops and command.victim is not None and command.status != 0
        if not checks:
            self.interrupted = stopped
        if stopped:
            mark_unvouched(command.events, self.job_file.sections, states,
                           read_states(self.state_folder))
        elif command.victim and not stops:
            self.fault, self.victim = fault, command.victim

        if not self.fault and self.files_differ():
            raise Ended(ERROR, "a file does not hold the writes that were logged")
        if checks and any(event.stores and event.section for event in command.events):
            raise Ended(ERROR, "a check wrote")
        if command.alarms():
            raise self.judge_alarm(command, damaged_reads)
        if command.status == 0:
            self.judge_pass(command, damaged_reads, checks)
        elif not stopped:
            raise self.judge_other_failure(command, checks or resumes)

    def files_differ(self):
        """Whether the files hold other bytes than healthy storage would."""
        return any((self.folder / "data" / name).read_bytes().rstrip(b"\0") != image.rstrip(b"\0")
                   for name, image in self.history.images.items())

    def judge_alarm(self, command, damaged_reads):
        if command.status == 0:
            return Ended(ERROR, "an alarm with exit status 0")
        if damaged_reads:
            return Ended(CAUGHT)
        if all(duties.reads_unverifiable(self.history, command.events, section)
               for section in self.job_file.sections if section.name in command.alarms()):
            return Ended(EXCUSED)
        if "old state" in self.step and self.job_file.needs_the_last_state():
            return Ended(EXCUSED)
        return Ended(FALSE_ALARM, ", ".join(command.verdicts()), command.stderr.partition("\n")[0])

    def judge_pass(self, command, damaged_reads, checks):
        if checks:
            unread = duties.not_checked(self.history, command.events)
        else:
            unread = duties.not_read_back(self.history)
        if unread and not ("old state" in self.step and self.job_file.may_miss_the_last_run()):
            raise Ended(MISS, "exit status 0, and a write was not read", unread)
        if not any(read.verifiable for read in damaged_reads):
            return
        if (self.fault.action in ("drop", "misdirect") and not self.state_is_fresh
                and duties.hides_its_run(self.history, self.victim)):
            return
        # A check cannot know how far an interrupted job got, so any of its trims may have come.
        zeros_may_stand = checks and self.interrupted and any(
            section.trims for section in self.job_file.sections)
        place = duties.alarm_owed(self.history, damaged_reads, zeros_may_stand)
        if place:
            raise Ended(MISS, self.fault.action, place)

    def judge_other_failure(self, command, needs_state):
        if command.report is None:
            if command.status != 1 or "brio" not in command.stderr:
                return Ended(ERROR, command.cause())
            if any(event.stores for event in command.events):
                return Ended(ERROR, "a refusal after a write", command.cause())
            return Ended(REFUSED, command.cause())
        readers = {section.name for section in self.job_file.sections if section.only_reads}
        failed = {name for name, _ in command.errors()}
        if failed and (needs_state or failed <= readers):
            return Ended(REFUSED, f"after it began: {command.cause()}")
        return Ended(ERROR, command.cause())
