"""What a file of bare weights may leave open about them, in the words of --weights."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from circuitnn.model.activations import Activation
from circuitnn.model.errors import CircuitError, counted, did_you_mean

# What is applied to each weight before it is used.
_VALUES = {"stored": Activation.LINEAR, "sign": Activation.SIGN, "bipolar": Activation.BIPOLAR}
_LAYOUTS = ("in-out", "out-in")
_MISSING = ("no-bias", "no-scale", "no-center")
_EPSILON = re.compile(r"epsilon=(\d*\.?\d+(?:e-\d\d?)?)")


@dataclass(frozen=True)
class Storage:
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Iterable[str]) -> Storage:
        words, known = tuple(str(word).strip().lower() for word in given), [*_VALUES, *_LAYOUTS, *_MISSING]
        for word in words:
            if word not in known and not ((epsilon := _EPSILON.fullmatch(word)) and float(epsilon[1])):
                hint = did_you_mean(word, known, f"The words are {', '.join(known)} and epsilon=1e-5.")
                raise CircuitError(f"--weights does not take '{word[:40]}'", hint=hint)
        if {*_LAYOUTS} <= {*words}:
            raise CircuitError("--weights names both layouts", hint="Give in-out or out-in.")
        return cls(words)

    @property
    def values(self) -> list[Activation]:
        return [_VALUES[word] for word in self.words if word in _VALUES]

    @property
    def layout(self) -> str | None:
        return next((word for word in self.words if word in _LAYOUTS), None)

    @property
    def missing(self) -> list[str]:
        return [word.removeprefix("no-") for word in self.words if word in _MISSING]

    @property
    def epsilon(self) -> float | None:
        return next((float(found[1]) for found in map(_EPSILON.fullmatch, self.words) if found), None)

    def functions(self, layers: int) -> list[Activation]:
        """What is applied to the weights of each layer."""
        values = self.values or [Activation.LINEAR]
        if len(values) not in (1, layers):
            raise CircuitError(
                f"--weights speaks of {len(values)} layers, and the network has {counted(layers, 'layer')}",
                hint="Give one of stored, sign and bipolar, or one for each layer.",
            )
        return values * (layers // len(values))
