import random

import networkx as nx

from circuitnn.model.ordering import post_order, reachable


def test_the_walks_agree_with_networkx():
    rng = random.Random(0)
    for _ in range(50):
        fanins = {node: rng.sample(range(node), min(node, rng.randrange(4))) for node in range(30)}
        roots = rng.sample(range(30), 3)
        expected = list(nx.dfs_postorder_nodes(nx.DiGraph({"top": roots, **fanins}), "top"))[:-1]
        assert post_order(roots, fanins.get) == expected
        assert reachable(roots, fanins.get) == set(expected)


def test_the_walks_do_not_recurse():
    def fanins(node):
        return [node - 1] if node else []

    assert post_order([30_000], fanins) == sorted(reachable([30_000], fanins)) == list(range(30_001))
