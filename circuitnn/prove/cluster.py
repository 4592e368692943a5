"""Executors: a Dask cluster as one, and how many threads one has."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from circuitnn.model.errors import CircuitError, import_extra
from circuitnn.simulate import threads

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 30


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at this address, once that has a worker."""
    distributed = import_extra("distributed", "dask")
    hint = "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
    if not address.strip():
        raise CircuitError("the scheduler's address is empty", hint=hint)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise CircuitError(f"cannot reach a Dask scheduler at {address}: {error}", hint=hint) from error
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError as error:
            raise CircuitError(
                f"the Dask scheduler at {address} has no workers", hint=f"Start one: dask worker {address}"
            ) from error
        yield as_executor(client)


def as_executor(runner: object) -> Executor:
    """An executor as it is, or that of a `distributed.Client`."""
    if isinstance(runner, Executor):
        return runner
    if not hasattr(runner, "get_executor"):
        raise CircuitError(
            f"a {type(runner).__name__} cannot run the parts of a proof",
            hint="Pass a concurrent.futures.Executor or a distributed.Client.",
        )
    # Dask would otherwise answer a part that is tried again from its record of the failure.
    executor: Executor = runner.get_executor(pure=False)
    return executor


def thread_count(executor: Executor | None) -> int:
    """How many parts run at once. Executors have no public way to tell, so ours is the fallback."""
    if client := getattr(executor, "_client", None):
        return max(1, sum(client.nthreads().values()))
    return threads.thread_count(getattr(executor, "_max_workers", None))
