"""The result of the last first-activation check."""

from cntk_env.check import training
from cntk_env.check.record import Record
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.state.home import Home

NEEDS = ["trained"]


def check(facts: Facts) -> Finding:
    record = Record(Home.locate(), facts.environment)
    saved = record.load()
    if not saved:
        return Finding("skip", "the first-activation check has not run for this user and host")
    when = f"the first-activation check of {saved['time']}"
    if "result" not in saved:
        if record.is_running():
            return Finding("ok", f"{when} is still running; {saved.get('compiling', 'wait')}")
        return Finding("ok", f"{when} was cut off; the next activation runs it again")
    result = saved["result"]
    if result["status"] == "ok":
        return Finding("ok", f"{when} passed on the {result['device'].upper()}")
    outcome = facts.trained.result()
    if not outcome or training.judge(outcome, facts.choice.result()).status != "ok":
        return Finding("skip", f"{when} failed, as the training does now: {result['message']}")
    message = f"{when} failed, though the training passes now: {result['message']}"
    forget = Repair("forget the failed first-activation check", record.forget)
    return Finding("warn", message, facts.fix_command, (forget,))
