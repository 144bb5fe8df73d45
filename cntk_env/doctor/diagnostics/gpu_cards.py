"""Each visible card's compute capability and memory, against the release."""

from cntk_env.check import training
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.gpu import verdict
from cntk_env.system import host

AFTER = ["gpu.driver"]
NEEDS = ["choice"]
LITTLE_MEMORY = 1 << 30


def check(facts: Facts) -> Finding:
    cards = facts.driver.result().cards
    if not cards:
        return Finding("skip", "no card is in use")
    verdicts = [verdict.judge_card(card, facts.release) for card in cards]
    lines = [f"GPU {card.index}: {v.message}" for card, v in zip(cards, verdicts, strict=True)]
    small = [card for card in cards if card.memory < LITTLE_MEMORY]
    lines += [f"GPU {card.index} has under 1 GiB: expect 'out of memory'" for card in small]
    message, usable = "\n".join(lines), [v.card for v in verdicts if v.card]
    choice = facts.choice.result()
    if choice.better_cuda:
        fix = training.switch_command(facts.environment, choice.better_cuda)
        return Finding("warn" if usable else "fail", message, fix)
    if not usable:
        return Finding("fail", message, choice.fix)
    native = [str(v.card.index) for v in verdicts if v.card and v.cause == "native"]
    if len(native) == len(cards):
        return Finding("warn" if small else "ok", message)
    # CUDA's numbers count within what is visible now.
    visible = facts.driver.result().visible_devices
    names = [visible.split(",")[int(index)] for index in native] if visible else native
    hide = host.export("CUDA_VISIBLE_DEVICES", ",".join(names)) if names else None
    return Finding("warn", message, hide)
