"""Builds small functions in LLVM IR, and compiles them for this processor."""

import ctypes
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Literal

from llvmlite import binding, ir

from circuitnn.model.errors import CircuitError

# The last is what every processor of the host's kind has: SSE2 on x86-64, NEON on ARM.
type Simd = Literal["avx512", "avx2", "portable"]

BYTE, HALF_WORD, WORD, POINTER = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.PointerType()
# One cache line. LLVM splits it into as many registers as the processor needs.
LINE = ir.VectorType(WORD, 8)

_FEATURES: dict[Simd, tuple[str, ...]] = {
    "avx512": ("avx2", "avx512f", "avx512bw", "avx512dq", "avx512vl"),
    "avx2": ("avx2",),
    "portable": (),
}


def best_simd() -> Simd:
    """The widest vector instructions that the processor has and CIRCUITNN_SIMD allows."""
    choices = list(_FEATURES)
    limit = os.environ.get("CIRCUITNN_SIMD", "").strip().lower() or choices[0]
    if limit not in choices:
        raise CircuitError(f"CIRCUITNN_SIMD cannot be '{limit}'", hint=f"Use one of: {', '.join(choices)}.")
    allowed = choices[choices.index(limit) :]
    return next(simd for simd in allowed if host_features().issuperset(_FEATURES[simd]))


def register_bytes(simd: Simd) -> int:
    """Portable code works on a pair of registers."""
    return 64 if simd == "avx512" else 32


@cache
def host_features() -> frozenset[str]:
    if not binding.get_process_triple().startswith("x86_64"):
        return frozenset()
    return frozenset(name for name, present in binding.get_host_cpu_features().items() if present)


class Builder(ir.IRBuilder):  # type: ignore[misc]
    """One function of words and pointers that returns a word. Where a value is taken, so is an int."""

    def __init__(self, *parameters: ir.Type) -> None:
        function = ir.Function(ir.Module(), ir.FunctionType(WORD, parameters), "run")
        super().__init__(function.append_basic_block())
        self.arguments = function.args

    def at(self, pointer: ir.Value, index: ir.Value | int, stride: ir.Value | int = 1) -> ir.Value:
        """The address `index * stride` bytes further on."""
        return self.gep(pointer, [self.mul(_word(index), _word(stride))], source_etype=BYTE)

    def read(self, kind: ir.Type, address: ir.Value) -> ir.Value:
        return self.load(address, typ=kind, align=1)

    def write(self, value: ir.Value, address: ir.Value) -> None:
        self.store(value, address, align=1)

    def stream(self, words: ir.Value, address: ir.Value) -> None:
        """Write an aligned vector past the caches. The function must end with a fence."""
        store = self.store(words, address, align=8 * words.type.count)
        store.set_metadata("nontemporal", self.module.add_metadata([HALF_WORD(1)]))

    def prefetch(self, address: ir.Value) -> None:
        """Only a hint, so the address may lie outside any array."""
        kind = ir.FunctionType(ir.VoidType(), [POINTER, HALF_WORD, HALF_WORD, HALF_WORD])
        for_reading, second_cache, as_data = map(HALF_WORD, (0, 2, 1))
        intrinsic = self.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        self.call(intrinsic, [address, for_reading, second_cache, as_data])

    def variable(self, initial: ir.Value) -> ir.Value:
        with self.goto_entry_block():
            address = self.alloca(initial.type)
        self.store(initial, address)
        return address

    def lesser(self, a: ir.Value, b: ir.Value | int) -> ir.Value:
        return self.select(self.icmp_signed("<", a, _word(b)), a, _word(b))

    def repeated(self, value: ir.Value, count: int) -> ir.Value:
        """A vector with this value in every lane."""
        vector = self.insert_element(ir.VectorType(value.type, count)(None), value, WORD(0))
        return self.shuffle_vector(vector, vector, ir.VectorType(HALF_WORD, count)(None))

    def is_nonzero(self, vector: ir.Value) -> ir.Value:
        whole = ir.IntType(vector.type.count * vector.type.element.width)
        return self.icmp_unsigned("!=", self.bitcast(vector, whole), whole(0))

    @contextmanager
    def loop(self, start: ir.Value | int, stop: ir.Value | int, step: int = 1) -> Iterator[ir.Value]:
        """`for index in range(start, stop, step)`, with a positive step."""
        before = self.block
        test, body, after = (self.append_basic_block() for _ in range(3))
        self.branch(test)
        self.position_at_end(test)
        index = self.phi(WORD)
        self.cbranch(self.icmp_signed("<", index, _word(stop)), body, after)
        self.position_at_end(body)
        yield index
        index.add_incoming(_word(start), before)
        index.add_incoming(self.add(index, WORD(step)), self.block)
        self.branch(test)
        self.position_at_end(after)


def _word(value: ir.Value | int) -> ir.Value:
    return WORD(value) if isinstance(value, int) else value


class Function:
    """Machine code, which lives as long as this does. A call releases the GIL."""

    def __init__(self, builder: Builder, simd: Simd) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.initialize_native_asmparser()
        target = binding.Target.from_triple(binding.get_process_triple())
        features = ",".join(f"+{name}" for name in _FEATURES[simd])
        machine = target.create_target_machine(features=features, jit=True)
        # The global context would keep the text of every function for good.
        context = binding.create_context()
        code = binding.create_mcjit_compiler(binding.parse_assembly(str(builder.module), context), machine)
        # The garbage collector might free these two in the wrong order.
        weakref.finalize(self, lambda: (code.close(), context.close())).atexit = False
        code.finalize_object()
        self.address: int = code.get_function_address("run")
        parameters = [ctypes.c_int64] * len(builder.arguments)
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64, *parameters)(self.address)

    def __call__(self, *arguments: int) -> int:
        result: int = self._call(*arguments)
        return result
