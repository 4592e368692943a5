import itertools
import random

import pytest

from circuitnn.logic.isop import sum_of_products


def table_of(cubes, width):
    rows = range(1 << width)
    return sum(
        any(all(row >> at & 1 == value for at, value in cube) for cube in cubes) << row for row in rows
    )


@pytest.mark.parametrize("width", range(6))
def test_a_cover_is_exact_and_nothing_can_be_dropped_from_it(width):
    rng = random.Random(width)
    for table in (rng.getrandbits(1 << width) for _ in range(20)):
        cubes = sum_of_products(table, width)
        assert table_of(cubes, width) == table
        for cube in cubes:
            others = [each for each in cubes if each != cube]
            assert table_of(others, width) != table
            for shorter in itertools.combinations(cube, len(cube) - 1) if cube else ():
                assert table_of([*others, shorter], width) != table
