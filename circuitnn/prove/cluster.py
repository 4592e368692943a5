"""Executors: a Dask cluster as one, and running independent parts on any of them."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager

from circuitnn.model.errors import CircuitError, import_extra
from circuitnn.simulate import threads

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 30
_POLL_SECONDS = 0.1
_ATTEMPTS = 3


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


def finished_parts[Part, Result](
    executor: Executor, task: Callable[[Part], Result], parts: Sequence[Part], tick: Callable[[float], object]
) -> Generator[tuple[int, Result]]:
    """The index and result of each part, once each, as it finishes. It ends only when all have come.

    A part that fails is tried again. Closing the generator cancels the rest, of which few have been
    handed out: just enough to keep every thread supplied. `tick` is often told the share that is done.
    """
    fresh, again = iter(range(len(parts))), list[int]()
    running: dict[Future[Result], int] = {}
    failures = Counter[int]()
    finished, most = 0, 2 * thread_count(executor)
    try:
        while finished < len(parts):
            tick(finished / len(parts))
            while len(running) < most and (index := again.pop() if again else next(fresh, None)) is not None:
                try:
                    running[executor.submit(task, parts[index])] = index
                except Exception as error:
                    raise _cannot_run(error) from error
            wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            for future in [future for future in running if future.done()]:
                index = running.pop(future)
                try:
                    result = future.result()
                except Exception as error:
                    failures[index] += 1
                    if failures[index] == _ATTEMPTS:
                        raise _cannot_run(error) from error
                    again.append(index)
                else:
                    finished += 1
                    yield index, result
    finally:
        for future in running:
            future.cancel()


def _cannot_run(error: Exception) -> CircuitError:
    return CircuitError(
        f"a part of the work could not be run: {error!r}",
        hint="On a cluster, check that the scheduler is up and that the workers have this circuitnn.",
    )
