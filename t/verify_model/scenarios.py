"""The commands and faults that a job file goes through. Each scenario starts with a healthy run."""

from .faults import Fault, draw_fault, draw_nth
from .generator import pick
from .states import read_states, replace_states


def learn_writes(trial):
    """Runs on healthy storage, to learn where a fault can go. Half the time, those files stay."""
    trial.write("write")
    writes = trial.writes()
    if trial.chance.random() < 0.5:
        trial.start_afresh()
    return writes


def fault_while_writing(trial):
    writes = learn_writes(trial)
    if writes:
        trial.write("write again", draw_fault(trial.chance, writes))
        trial.check("check with a fresh state", loads_state=False)


def later_check(trial):
    state = pick(trial.chance, {"a fresh": 3, "an old": 2, "no": 3, "another target's": 1})
    loads_state = state != "no" and trial.chance.random() < 0.3
    trial.write("write")
    old = read_states(trial.state_folder)
    if state == "an old" or trial.chance.random() < 0.5:
        trial.write("write again")
    if state == "another target's":
        trial.write_elsewhere()
    elif state != "a fresh":
        replace_states(trial.state_folder, old if state == "an old" else {})
        trial.note(f"the check gets {state} state")
    trial.state_is_fresh = state == "a fresh"
    check_twice(trial, f"check with {state} state", loads_state)


def check_twice(trial, step, loads_state):
    trial.check(step, loads_state)
    trial.damage()
    trial.check(step, loads_state)


def interrupt(trial, kill_share):
    """Returns the writes of a whole run."""
    writes = learn_writes(trial)
    action = "kill" if trial.chance.random() < kill_share else "interrupt"
    trial.write("write until stopped", Fault(action, draw_nth(trial.chance, writes)))
    if trial.interrupted and action == "kill":
        trial.cut_power()
    return writes


def crash(trial):
    interrupt(trial, kill_share=0.85)
    check_twice(trial, "check after a crash", loads_state=True)


def resume(trial):
    writes = interrupt(trial, kill_share=0.5)
    when = pick(trial.chance, {"before": 1, "during": 1, "after": 1})
    if when == "before":
        trial.damage()
    fault = None
    if when == "during" and writes:
        fault = draw_fault(trial.chance, writes)
        fault.nth = 1 + fault.nth // 4  # only a part of the writes is left
    trial.write("resume", fault, resumes=True)
    trial.check("check after resuming", loads_state=False)
    if not trial.fault:
        trial.damage()
        trial.check("check after resuming", loads_state=False)


SCENARIOS = {fault_while_writing: 8, later_check: 7, crash: 3, resume: 2}
INTERRUPTED = (crash, resume)
