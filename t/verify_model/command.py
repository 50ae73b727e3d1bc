"""Runs brio once under the rig, and says how it ended."""

import errno
import json
import os
import re
import shlex
import signal
import subprocess

from blackbox.harness import settings
from blackbox.harness.hosts import mpi_environment

from .events import read_log

OWN_NETWORK = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# A sanitized brio wants its runtime to be the first library, unless it is told otherwise.
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C",
               "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}


class Command:
    def __init__(self, folder, job_file, flags, fault):
        log = folder / "log"
        variables = {"LD_PRELOAD": str(settings.rigs / "log_io"), "LOG_IO_FILE": str(log),
                     "LOG_IO_FOLDER": str(folder / "data")}
        if fault:
            variables["LOG_IO_FAULT"] = str(fault)
        program = [str(settings.binary)]
        if job_file.ranks > 1:
            variables = {**mpi_environment(folder), **ENVIRONMENT, **variables}
            program = [*OWN_NETWORK, "mpirun", "-np", str(job_file.ranks), "--bind-to", "none",
                       f"{settings.binary}-mpi"]
        flags = ["--aux-path=state", *flags, "job.fio"]
        needed = variables if fault or job_file.ranks > 1 else {}
        self.line = "rm -f log && " * bool(needed) + shlex.join(
            ["env"] * bool(needed) + [f"{name}={value}" for name, value in needed.items()]
            + program + flags)

        with subprocess.Popen([*program, "--output-format=json", *flags], cwd=folder,
                              env={**ENVIRONMENT, **variables}, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              start_new_session=True) as process:
            try:
                stdout, stderr = process.communicate(timeout=settings.TIMEOUT_SEC)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                stdout, stderr = b"", b"brio: timed out"
        self.status = process.returncode
        self.stderr = stderr.decode(errors="replace")
        self.report = json.loads(stdout) if stdout else None
        self.events, self.victim = read_log(log, job_file.sections)
        log.unlink()

    def errors(self):
        """The name and the error of each job that has one. A bad block counts as EILSEQ."""
        if not self.report:
            return set()
        jobs = self.report.get("jobs") or self.report["client_stats"]
        errors = {(job["jobname"], job["error"]) for job in jobs
                  if job["error"] and job["jobname"] != "All clients"}
        return errors | {(verify["job"].partition(" on ")[0], errno.EILSEQ)
                         for verify in self.report["brio"]["verify"] if verify["bad_blocks"]}

    def alarms(self):
        return {name for name, error in self.errors() if error == errno.EILSEQ}

    def verdicts(self):
        return sorted({failure["verdict"] for verify in self.report["brio"]["verify"]
                       for failure in verify["failures"]})

    def cause(self):
        """brio's first message, without the names and numbers that differ between job files."""
        lines = [line for line in self.stderr.splitlines() if line.startswith("brio")]
        text = lines[0].partition(": ")[2] if lines else f"status {self.status}, no message"
        text = re.sub(r"\S*job\.fio:\d+: |^host \S+ | on [\w.-]+-\d+", "", text)
        text = re.sub(r"\b(writer|reader|other)\d", "J", text)
        text = re.sub(r"[^\s']*(data|state)/[^\s:,;']*", "F", text)
        text = re.sub(r"^(job J: )?\w+=\S*: ", "", text)
        return re.sub(r"\b\d[\d.]*[kK]?", "N", text)[:160]
