"""The state of a proof: a graph, and the outputs that are not yet known to be 0."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from circuitnn.logic.graph import Copies, Logic
from circuitnn.logic.literals import FALSE, TRUE, copied, copy_of, node_of
from circuitnn.logic.threshold_view import ThresholdView
from circuitnn.model.deadline import in_time
from circuitnn.model.ports import Bits


class Refuted(Exception):
    """Some output is 1 on these input bits."""

    def __init__(self, bits: Iterable[int], method: str) -> None:
        super().__init__(method)
        self.bits = tuple(map(int, bits))
        self.method = method


class Miter:
    """A method may swap the graph for a simpler one with the same inputs and output functions."""

    def __init__(self, logic: Logic, outputs: Sequence[int]) -> None:
        self.logic = logic
        # The literal of each open output, by its index in `outputs`.
        self.open = {index: output for index, output in enumerate(outputs) if output != FALSE}
        self.methods: list[str] = []
        # Vectors that told two signals apart where random ones had not.
        self.distinguishing_vectors: list[Bits] = []

    @property
    def outputs(self) -> list[int]:
        return list(self.open.values())

    @cached_property
    def cone(self) -> list[int]:
        """The nodes that the open outputs depend on, inputs first."""
        return self.logic.cone(self.outputs)

    @cached_property
    def view(self) -> ThresholdView:
        return ThresholdView(self.logic, self.outputs)

    @property
    def is_mostly_sums(self) -> bool:
        """Whether nearly all nodes belong to the adders inside wide perceptrons."""
        return bool(self.logic.wide_gates) and 16 * len(self.view.nodes) < len(self.cone)

    def indices_by_node(self) -> dict[int, list[int]]:
        """The open outputs that each node drives."""
        indices: dict[int, list[int]] = {}
        for index, output in self.open.items():
            indices.setdefault(node_of(output), []).append(index)
        return indices

    def close(self, indices: Iterable[int], method: str) -> None:
        """Record that these outputs are 0 on every input."""
        for index in list(indices):
            self._credit(method)
            self._clear_caches()
            del self.open[index]

    def refuted(self, values: Mapping[int, int], method: str) -> Refuted:
        """The counterexample in which some input nodes have these values. The others are 0."""
        return Refuted([values.get(node, 0) for node in range(1, self.logic.input_count + 1)], method)

    def rebuild(self, new: Logic, simplify: Callable[[int, int, Copies], int], method: str) -> None:
        """Copy the graph into an empty one, and carry on with that.

        `simplify(node, its copy, all copies so far)` gives the copy, or a literal proved equal to it.
        """
        old = self.logic
        copies = dict(enumerate([FALSE, *new.inputs]))
        readers = self.indices_by_node()
        for node in in_time(self.cone):
            if node > old.input_count:
                literal = new.copy_node(old.nodes[node], copies)
                copies[node] = simplify(node, literal, copies)
                if copies[node] != literal:
                    self._credit(method)
                if node in readers:
                    # Outputs are closed at once, so that they count even if time runs out below.
                    self.close([i for i in readers[node] if copy_of(copies, self.open[i]) == FALSE], method)
        new.copy_wide_gates(old, copies)
        outputs = copied(copies, self.outputs)
        self.logic, self.open = new, dict(zip(self.open, outputs, strict=True))
        self._clear_caches()
        if TRUE in outputs:
            raise self.refuted({}, method)

    def _clear_caches(self) -> None:
        vars(self).pop("cone", None)
        vars(self).pop("view", None)

    def _credit(self, method: str) -> None:
        if method not in self.methods:
            self.methods.append(method)
