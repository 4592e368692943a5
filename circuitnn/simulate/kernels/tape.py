"""Lays a circuit out as a tape: operations on rows of the workspace, each reused once its value is dead."""

from array import array
from collections.abc import Iterable

import numpy as np

from circuitnn.logic.graph import LEAF, XOR
from circuitnn.model.deadline import count_work, in_time
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.interpreter import COUNT, COUNTED, END, tape_interpreter
from circuitnn.simulate.kernels.scheduling import schedule
from circuitnn.simulate.native import workspace
from circuitnn.simulate.native.jit import Simd
from circuitnn.simulate.native.workspace import ZEROS_ROW, Kernel, Layout
from circuitnn.simulate.sums import Sum


def tape_kernel(cone: Cone, simd: Simd, layout: Layout) -> Kernel:
    tape = _Tape(cone, layout.row_bytes)
    interpreter = tape_interpreter(simd, layout.block_bytes, counts=bool(cone.sums))
    scratch_rows = tape.row_count - workspace.first_scratch_row(cone)
    return Kernel(interpreter, np.array(tape.fields, np.uint32), scratch_rows)


class _Tape:
    def __init__(self, cone: Cone, row_bytes: int) -> None:
        self._row_bytes, self._zeros = row_bytes, ZEROS_ROW * row_bytes
        self.fields = array("I")
        self.row_count = workspace.first_scratch_row(cone)
        self._free: list[int] = []
        self._offsets = offsets = {node: row * row_bytes for node, row in workspace.leaf_rows(cone).items()}
        operands = cone.operands()
        order = schedule(operands, cone.outputs)
        last_reader = {operand: node for node in order for operand in operands[node] if operand in operands}
        outputs = workspace.rows_by_node(workspace.output_rows(cone), cone.outputs)
        for leaf in outputs.keys() & offsets.keys():
            self._write_outputs(leaf, outputs[leaf])
        for node in in_time(order):
            kind, a, b, c = cone.nodes[node]
            offsets[node] = self._take_row()
            if kind == LEAF:
                self._add_up(cone.sums[node], offsets[node])
            else:
                # `node_of` and `is_inverted` are spelt out here and below, which is most of the set-up.
                reads = offsets[a >> 1] + (a & 1), offsets[b >> 1] + (b & 1), offsets[c >> 1] + (c & 1)
                self.fields.extend((kind, *reads, offsets[node]))
            if node in outputs:
                self._write_outputs(node, outputs[node])
            for operand in operands[node]:
                if last_reader.get(operand) == node:
                    self._free.append(offsets[operand])
            if node not in last_reader:
                self._free.append(offsets[node])
        for row in workspace.state_rows(cone):
            self._copy((row + len(cone.outputs)) * row_bytes, row * row_bytes)
        self.fields.append(END)

    def _take_row(self) -> int:
        if self._free:
            return self._free.pop()
        self.row_count += 1
        return (self.row_count - 1) * self._row_bytes

    def _copy(self, source: int, target: int) -> None:
        self.fields.extend((XOR, source, self._zeros, self._zeros, target))

    def _write_outputs(self, node: int, rows: Iterable[tuple[int, int]]) -> None:
        for row, inverted in rows:
            self._copy(self._offsets[node] + inverted, row * self._row_bytes)

    def _add_up(self, addends: Sum, target: int) -> None:
        """Count each column down to one bit. Columns are stacks, so a count takes up the last one's total."""
        offsets = self._offsets
        columns = [[offsets[literal >> 1] + (literal & 1) for literal in column] for column in addends]
        columns += [[] for _ in COUNTED]
        temporary: set[int] = set()
        for index in range(len(addends)):
            count_work(len(columns[index]))
            window = columns[index : index + len(COUNTED)]
            while len(window[0]) > 1:
                reads: list[int] = []
                for column, count in zip(window, COUNTED, strict=True):
                    kept = max(0, len(column) - count)
                    reads += column[kept:] + [self._zeros] * (count - len(column))
                    del column[kept:]
                self._free += temporary.intersection(reads)
                temporary.difference_update(reads)
                for column in window:
                    column.append(self._take_row())
                totals = [column[-1] for column in window]
                temporary.update(totals)
                self.fields.extend((COUNT, *reads, *totals))
        self._copy((columns[len(addends) - 1] or [self._zeros])[0], target)
        self._free += temporary
