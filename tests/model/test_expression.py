import copy
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import circuitnn

# The first is nested as deep as is admitted. The others are chains, which may be any length.
DEEP = ["~" * 199 + "~a", "(a & " * 199 + "a" + ")" * 199, "a" + " >> 0" * 900, "a if a else " * 900 + "a"]


def circuit_with(spec):
    return circuitnn.from_dict({"inputs": ["a"], "outputs": ["y"], "gates": {"y": "a"}, "spec": {"y": spec}})


@pytest.mark.parametrize("spec", DEEP, ids=range(len(DEEP)))
def test_a_deep_spec_pickles_and_copies(spec):
    circuit = circuit_with(spec)
    for clone in (pickle.loads(pickle.dumps(circuit)), copy.deepcopy(circuit)):
        assert clone.spec.expressions["y"].text == spec and circuitnn.verify(clone).status == "proved"


@pytest.mark.slow
def test_a_deep_spec_reaches_other_processes(dask_client):
    import dask

    circuit = circuit_with(DEEP[1])
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(circuitnn.verify, circuit).result().status == "proved"
    assert dask_client.submit(circuitnn.verify, circuit).result().status == "proved"
    assert dask_client.compute(dask.delayed(circuitnn.verify)(circuit)).result().status == "proved"
