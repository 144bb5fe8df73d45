"""A loop through delays becomes PyTorch's LSTM if it is one, and otherwise a `for` statement."""

from dataclasses import replace

from cntk_env.models.convert.arrays import holds_only
from cntk_env.models.convert.call import Unsupported, Value
from cntk_env.models.convert.recurrence import Recurrence
from cntk_env.models.convert.sliding import Dim
from cntk_env.models.convert.to_pytorch.builder import listed, literal
from cntk_env.models.convert.to_pytorch.forward import ForLoop
from cntk_env.models.convert.to_pytorch.lstms import Lstm
from cntk_env.models.convert.to_pytorch.ops_sequences import first_state
from cntk_env.models.convert.to_pytorch.translator import Translator
from cntk_env.models.network import Function, output_uid


class Loop(Recurrence):
    def __init__(self, translator: Translator, functions: list[Function]) -> None:
        super().__init__(translator.network, translator.facts, functions)
        self.translator, self.code = translator, translator.code

    def _sizes(self, delay: Function) -> list[Dim]:
        """A free size is taken from a sequence of the same shape."""
        shape = self.translator.expected(output_uid(delay.uid)).shape
        for value in map(self.translator.value, self.sequences if None in shape else ()):
            if value.shape == shape:
                return self.code.sizes(value)
        if None in shape:
            raise Unsupported("the size of its state is free")
        return [*shape]

    def _start(self, delay: Function, like: Value) -> str:
        """Gives a state for each item of the batch."""
        code, sizes = self.code, self._sizes(delay)
        state = self.translator.value(self.network.operands(delay)[1])
        if state.name not in code.numbers:
            return code.spread(first_state(code, state, self.goes_back), like, 1, sizes)
        shape, number = listed([f"len({like.name})", *sizes]), code.numbers[state.name]
        filled = f"new_full(({shape},), {literal(number)})" if number else f"new_zeros({shape})"
        return code.let(f"{like.name}.{filled}")

    def _in_its_order(self, name: str, like: Value) -> str:
        return self.code.let(f"reverse({name}, {like.lengths})") if self.goes_back else name

    def _give(self, uid: str, name: str, like: Value) -> None:
        expected = self.translator.expected(uid)
        self.translator.values[uid] = replace(expected, name=name, lengths=like.lengths)

    def as_layer(self, lstm: Lstm) -> None:
        code, delays = self.code, lstm.cell.delays
        sources = [*map(self.translator.value, lstm.cell.sources)]
        like, names = sources[0], listed([each.name for each in sources])
        x = self._in_its_order(code.let(f"torch.cat([{names}], 2)") if sources[1:] else names, like)
        width, inputs = (lstm.places[name].shape[1] for name in ("weight_hh_l0", "weight_ih_l0"))
        tensors = lstm.tensors(code.members.trains(lstm.weights[0]))
        constructor = f"nn.LSTM({inputs}, {width}, batch_first=True)"
        output, memory = (self.network.operands(delay)[0] for delay in delays)
        maker = self.network.maker(output)
        layer = code.members.layer("lstm", [maker or delays[0]], constructor, tensors)

        start = []
        if not all(holds_only(self.network.array(self.network.operands(x)[1]), 0) for x in delays):
            states = [code.let(f"{self._start(x, like)}[None].contiguous()") for x in delays]
            start = [f"({listed(states)})"]
        # The padding comes last, and so changes no real step. But it would change the last memory.
        call = f"{layer}({listed([x, *start])})"
        if memory in self.wanted:
            call = f"run_packed({listed([layer, x, like.lengths, *start])})"
        steps, last = code.let_all(call, "", "state")
        steps = self._in_its_order(steps, like)
        self._give(output, steps, like)
        self._give(memory, code.let_anew(steps), like)
        code.only_at_the_end[self.translator.values[memory].name] = code.let(f"{last}[1][0]")
        self.translator.inexact.add(memory)
        self.translator.translate(delays[0])

    def _next_states(self, chains: dict[Function, list[Value]]) -> dict[str, str]:
        found: dict[str, str] = {}
        for delay, chain in chains.items():
            new = self.translator.value(self.network.operands(delay)[0])
            name = new.name
            if new.shape != chain[0].shape:
                name = self.code.spread(new, chain[0], 1, self.code.sizes(chain[0]))
            names = [each.name for each in chain]
            found |= dict(zip(names, [*names[1:], name], strict=True))
        return found

    def as_statement(self) -> None:
        """A delay of several steps is a chain of as many states."""
        translator, code = self.translator, self.code
        like = translator.value(self.sequences[0])

        def fed(value: Value, word: str) -> Value:
            return replace(value, name=code.variable(word), lead=1, lengths=None)

        chains = {
            delay: [
                fed(translator.expected(output_uid(delay.uid)), "state")
                for _ in range(delay.attributes["offset"])
            ]
            for delay in self.delays
        }
        starts = {
            x.name: self._start(delay, like) for delay, chain in chains.items() for x in chain
        }
        steps = {uid: fed(translator.value(uid), "step") for uid in self.sequences}
        sequences = {
            step.name: self._in_its_order(translator.value(uid).name, like)
            for uid, step in steps.items()
        }
        earlier = {output_uid(delay.uid): chain[0] for delay, chain in chains.items()}
        outside, translator.values = translator.values, translator.values | steps | earlier
        with code.loop_body() as body:
            for function in self.functions:
                if function not in self.delays:
                    translator.translate(function, most_lead=1)
            updates = self._next_states(chains)
            gathered = {code.variable("steps"): translator.value(uid).name for uid in self.wanted}
        translator.values = outside
        code.statements.append(ForLoop(starts, sequences, body, updates, gathered))
        for uid, name in zip(self.wanted, gathered, strict=True):
            self._give(uid, self._in_its_order(code.let(f"torch.stack({name}, 1)"), like), like)
