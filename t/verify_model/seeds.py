"""Turns a seed into a job file and a scenario, and those into an outcome."""

import itertools
import random
import shutil
import traceback
from dataclasses import dataclass

from .generator import draw_job_file, pick
from .scenarios import INTERRUPTED, SCENARIOS
from .trial import ERROR, FAILURES, NOT_OWED, PASSED, Ended, Trial

SKIPPED = "skipped"


@dataclass
class Outcome:
    seed: int
    result: str
    step: str = ""
    cause: str = ""
    detail: str = ""
    commands: int = 0
    injected: bool = False
    ranks: int = 1
    reproducer: str = ""


def attempt(seed, scenario, job_file, folder):
    """The folder is kept after a failure."""
    trial = Trial(folder, job_file, random.Random(f"scenario {seed}"))
    try:
        scenario(trial)
        end = Ended(NOT_OWED if trial.files_differ() else PASSED)
    except Ended as ended:
        end = ended
    except Exception as error:
        end = Ended(ERROR, f"the model raised {type(error).__name__}", traceback.format_exc())
    outcome = Outcome(seed, end.result, trial.step, end.cause, end.detail, trial.commands,
                      trial.fault is not None, job_file.ranks)
    if end.result not in FAILURES:
        shutil.rmtree(folder)
        return outcome
    (folder / "transcript").write_text("\n".join(trial.transcript) + "\n")
    # A check changes nothing, so it alone fails again on the files that it left.
    lines = trial.transcript[-1:] if trial.step.startswith("check") else trial.transcript
    outcome.reproducer = " && ".join(
        [f"cd {folder}", *(line for line in lines if not line.startswith("#"))])
    if trial.step == "resume":
        outcome.reproducer = f"cat {folder}/transcript  # to repeat it, run this seed again"
    return outcome


def shrink(outcome, scenario, job_file, scratch):
    """Drops sections and options for as long as the same step fails in the same way."""
    failure = outcome.result, outcome.step, outcome.cause
    folders = (scratch / f"{outcome.seed}-{count}" for count in itertools.count())
    kept = scratch / str(outcome.seed)
    candidates = job_file.simpler()
    while simpler := next(candidates, None):
        folder = next(folders)
        result = attempt(outcome.seed, scenario, simpler, folder)
        if (result.result, result.step, result.cause) == failure:
            outcome, candidates = result, simpler.simpler()
            kept, folder = folder, kept
        shutil.rmtree(folder, ignore_errors=True)
    return outcome


def run_seed(seed, scratch, has_mpi, mpi_share, shrinks):
    chance = random.Random(f"job file {seed}")
    scenario = pick(chance, SCENARIOS)
    job_file = draw_job_file(chance, crashes=scenario in INTERRUPTED, mpi_share=mpi_share)
    if job_file.ranks > 1 and not has_mpi:
        return Outcome(seed, SKIPPED)
    outcome = attempt(seed, scenario, job_file, scratch / str(seed))
    if shrinks and outcome.result in FAILURES:
        return shrink(outcome, scenario, job_file, scratch)
    return outcome
