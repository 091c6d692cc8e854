from itertools import combinations

import pytest

from brain_cli.export.layout import lay_out
from brain_cli.model import Edge, Snapshot
from tests.export.snapshots import memory


def members_by_title(snapshot):
    return {
        island.title: sorted(snapshot.memories[member].id for member in island.places)
        for island in lay_out(snapshot)
    }


def of_sizes(sizes):
    homes = {f"{c}-{n}": c for c, size in enumerate(sizes) for n in range(size)}
    edges = [Edge(id, "similar", f"{community}-0") for id, community in homes.items()]
    edges += [Edge(f"{c}-0", "links", f"{c - 1}-0") for c in range(1, len(sizes))]
    return Snapshot([memory(id) for id in homes], edges, homes)


@pytest.mark.parametrize("sizes", [[1], [2], [50, 50], [200, 30, 30, 5, 1], [2] * 150])
def test_nothing_overlaps(sizes):
    islands = lay_out(of_sizes(sizes))
    assert [len(island.places) for island in islands] == sizes
    for one, other in combinations(islands, 2):
        assert abs(one.centre - other.centre) > one.radius + other.radius
    for island in islands:
        places = island.places.values()
        assert all(abs(place - island.centre) < island.radius for place in places)
        assert all(abs(one - other) > 7 for one, other in combinations(places, 2))


def test_the_same_snapshot_gives_the_same_picture():
    snapshot = of_sizes([20, 10, 5])
    assert lay_out(snapshot) == lay_out(snapshot)


def test_memories_in_no_community_sit_with_their_neighbours():
    snapshot = Snapshot(
        [memory(id) for id in ("a", "b", "entity", "fact", "alone")]
        + [memory("insight", kind="insight"), memory("other")],
        [
            Edge("a", "mentions", "entity", 0.0),
            Edge("b", "mentions", "entity", 0.9),
            Edge("fact", "mentions", "entity", 0.5),
            Edge("insight", "derived_from", "a"),
            Edge("alone", "similar", "a", 0.3),
            Edge("alone", "similar", "other", 0.8),
        ],
        communities={"a": 4, "b": 9},
        community_titles={4: "A", 9: "B"},
    )
    assert members_by_title(snapshot) == {
        "A": ["a", "insight"],
        "B": ["b", "entity", "fact"],
        "Everything else": ["alone", "other"],
    }
    [island] = [island for island in lay_out(snapshot) if island.title == "A"]
    assert island.places[5] == island.centre


def test_before_the_first_sleep_groups_are_named_by_a_tag_or_their_hub():
    snapshot = Snapshot(
        [memory(id, tags=("bread",)) for id in "abc"] + [memory(id, title=id) for id in "xyz"],
        [Edge(src, "similar", dst) for src, dst in ("ab", "bc", "xy", "yz")],
    )
    assert members_by_title(snapshot) == {"bread": ["a", "b", "c"], "y": ["x", "y", "z"]}
