import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from math import inf

import pytest

import circuitnn
from circuitnn.logic.graph import Logic
from circuitnn.prove.cluster import as_executor, connect, finished_parts, thread_count
from circuitnn.prove.methods import partitioning
from circuitnn.prove.timer import TurnTimer


def no_tick(finished):
    pass


def needle(width, number):
    """An output that is 1 on just this assignment."""
    logic = Logic(width)
    return logic, [logic.all_of(x ^ 1 ^ number >> bit & 1 for bit, x in enumerate(logic.inputs))]


@pytest.fixture
def submitted(monkeypatch, dask_client):
    """The arguments of every part that the cluster is given."""
    seen, kind = [], type(as_executor(dask_client))
    submit = kind.submit
    monkeypatch.setattr(
        kind, "submit", lambda self, task, part: seen.append(part) or submit(self, task, part)
    )
    return seen


@pytest.mark.parametrize("number", [0, 2**27 - 1, 2**27, 2**30 - 1])
def test_threads_find_a_hit_at_the_edge_of_any_part(monkeypatch, number):
    monkeypatch.setattr(partitioning, "EVALUATIONS_A_SECOND", 1e10)
    assert partitioning.search(*needle(30, number), TurnTimer(inf), None) == number


@pytest.mark.slow
def test_a_cluster_reaches_the_last_of_36_inputs_in_parts_that_tile_them(dask_client, submitted):
    assert partitioning.search(*needle(36, 2**36 - 1), TurnTimer(inf), as_executor(dask_client)) == 2**36 - 1
    assert len(submitted) > 1
    assert submitted == list(range(0, 2**36, submitted[1]))


@pytest.mark.slow
def test_the_first_counterexample_cancels_the_rest_of_48_inputs(dask_client, submitted):
    assert partitioning.search(*needle(48, 12345), TurnTimer(inf), as_executor(dask_client)) == 12345
    assert len(submitted) < 2**48 // submitted[1] // 100


@pytest.mark.parametrize(("flaw", "status"), [("0", "proved"), ("(a == 3001) & (b == 2999)", "failed")])
@pytest.mark.slow
def test_the_verdict_is_the_same_on_a_cluster(monkeypatch, dask_client, submitted, flaw, status):
    monkeypatch.setattr(partitioning, "_PART_SECONDS", 0)
    monkeypatch.setattr(partitioning, "_PARTS_A_SECOND", 1000)
    ports = {"inputs": {"a": 12, "b": 12}, "outputs": ["y"]}
    circuit = circuitnn.from_dict(
        {**ports, "gates": {"y": f"(a * b)[12] ^ ({flaw})"}, "spec": {"y": "(b * a)[12]"}}
    )
    local, remote = circuitnn.verify(circuit), circuitnn.verify(circuit, executor=dask_client)
    assert (local.status, local.counterexample) == (status, remote.counterexample)
    assert (remote.status, remote.method) == (status, "exhaustive")
    assert len(submitted) > 1


@pytest.mark.slow
def test_a_killed_worker_loses_no_part(dask_client, tmp_path):
    def square(marker, number):
        if number == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        return number * number

    results = list(
        finished_parts(as_executor(dask_client), partial(square, tmp_path / "died"), range(12), no_tick)
    )
    assert (tmp_path / "died").exists()
    assert sorted(results) == [(number, number * number) for number in range(12)]
    dask_client.wait_for_workers(2, 60)


@pytest.mark.slow
def test_connect_gives_an_executor_with_the_threads_of_the_cluster(dask_client):
    with connect(dask_client.scheduler.address) as executor:
        assert executor.submit(os.getpid).result() != os.getpid()
        assert thread_count(executor) == 2


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{bound_but_deaf.getsockname()[1]}"
        with pytest.raises(circuitnn.CircuitError, match=f"cannot reach a Dask scheduler at {address}"):
            connect(address).__enter__()


def test_only_executors_and_clients_run_parts():
    with pytest.raises(circuitnn.CircuitError, match="a str cannot run"):
        as_executor("threads")


def test_a_failed_part_is_tried_again_and_never_counted_as_done():
    def flaky(failures, number):
        if number == 3 and failures:
            raise OSError(failures.pop())
        return number

    with ThreadPoolExecutor(2) as pool:
        results = finished_parts(pool, partial(flaky, ["lost"] * 2), range(6), no_tick)
        assert sorted(results) == [(number, number) for number in range(6)]
        with pytest.raises(circuitnn.CircuitError, match=r"could not be run.*lost"):
            list(finished_parts(pool, partial(flaky, ["lost"] * 3), range(6), no_tick))


def test_closing_cancels_the_parts_that_wait():
    started, release = [], threading.Event()

    def task(number):
        started.append(number)
        return number == 0 or release.wait()

    with ThreadPoolExecutor(2) as pool:
        with closing(finished_parts(pool, task, range(100), no_tick)) as results:
            assert next(results) == (0, True)
        release.set()
    assert set(started) <= {0, 1, 2}
