"""A loop through delays: what goes into it, and what is read from it."""

from typing import Any

from cntk_env.models.convert import cells
from cntk_env.models.convert.call import Unsupported
from cntk_env.models.convert.sequences import picks_the_end
from cntk_env.models.network import DELAYS, Function, Network, output_uid


class Recurrence:
    """The functions are in the order of one step."""

    def __init__(self, network: Network, facts: dict[str, Any], functions: list[Function]) -> None:
        self.network, self.facts = network, facts
        self.functions, self.members = functions, set(functions)
        self.delays = [each for each in functions if each.op in DELAYS]
        self.goes_back = self.delays[0].op == "FutureValue"
        self.wanted = [  # outside the loop
            uid
            for each in functions
            for uid in network.outputs_of(each)
            if network.users[uid] - self.members
        ]
        used = (
            uid
            for each in functions
            for uid in network.operands(each)[: 1 if each in self.delays else None]
        )
        # What each step reads from outside. The delays' first states are not among these.
        self.outer = [uid for uid in dict.fromkeys(used) if network.maker(uid) not in self.members]
        self.sequences = [uid for uid in self.outer if facts.get(uid, {}).get("axes", [])[1:]]
        if len({delay.op for delay in self.delays}) > 1 or not self.sequences:
            raise Unsupported("its loop looks both ways, or follows no sequence")

    def fits_a_layer(self, cell: cells.Cell) -> bool:
        """A ready-made layer gives an LSTM's memory only for the last step, and no gate at all."""
        output, *memory = (self.network.operands(delay)[0] for delay in cell.delays)
        return bool(cell.sources) and all(
            uid in memory and user and picks_the_end(self.network, user, uid, self.goes_back)
            for uid in set(self.wanted) - {output, output_uid(cell.delays[0].uid)}
            for user in self.network.users[uid] - self.members
        )
