"""FeedForwardNet trains, and the layers that use cuDNN give the right numbers."""

from cntk_env.check import training
from cntk_env.doctor import crashes
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.system import host

AFTER = ["cntk.import", "variables.hooks"]
NEEDS = ["trained"]


def check(facts: Facts) -> Finding:
    outcome, choice = facts.trained.result(), facts.choice.result()
    if not outcome:
        return Finding("skip", "waits for gpu.driver")
    lacking = training.kernels_of(facts.environment).lacking(facts.driver.result().capabilities)
    if outcome.status is None and (choice.needs_compiling or lacking):
        message = (
            f"the training was stopped after {outcome.limit:g} s, and is unverified. For this card "
            "the driver first compiles CNTK, which `cntk-env check` waits for"
        )
        return Finding("warn", message, host.quote("cntk-env", "check", "-p", facts.prefix))
    result = training.judge(outcome, choice)
    if result.status == "ok":
        return Finding("ok", result.message.partition(". No GPU")[0])  # gpu.driver has said why
    if choice.card:
        message = f"{result.message}. Do not trust this card; hidden, it leaves CNTK the CPU"
        return Finding("fail", message, host.export("CUDA_VISIBLE_DEVICES", host.NO_CARDS))
    return crashes.explain(facts, result.message, outcome)
