from xml.etree import ElementTree

import igraph

from brain_cli.export.graphml import write_graphml
from brain_cli.model import Edge, Snapshot
from tests.export.snapshots import memory


def round_trip(tmp_path, snapshot):
    path = tmp_path / "graph.graphml"
    write_graphml(snapshot, path)
    keys = ElementTree.parse(path).findall("{*}key")
    assert len({key.get("id") for key in keys}) == len(keys)
    return igraph.Graph.Read_GraphML(str(path))


def test_memories_and_parallel_edges_keep_their_attributes(tmp_path):
    snapshot = Snapshot(
        [
            memory("old", "Apollo is React", status="superseded", superseded_by="new"),
            memory("new", "Now Svelte", "correction", day=9, title="Move", tags=("a", "b")),
        ],
        [Edge("new", "replaces", "old", reason="moved"), Edge("new", "similar", "old", 0.25)],
        communities={"new": 0},
        community_titles={0: "Apollo"},
    )
    graph = round_trip(tmp_path, snapshot)
    assert graph.is_directed()
    assert graph.get_edgelist() == [(1, 0), (1, 0)]
    assert graph.vs["name"] == ["old", "new"]
    assert graph.vs["label"] == ["Apollo is React", "Move"]
    assert graph.vs["title"] == ["", "Move"]
    assert graph.vs["status"] == ["superseded", "current"]
    assert graph.vs["tags"] == ["", "a, b"]
    assert graph.vs["at"] == ["2026-03-01T12:00:00+00:00", "2026-03-09T12:00:00+00:00"]
    assert graph.vs["community"] == [-1, 0]
    assert graph.vs["community_title"] == ["", "Apollo"]
    assert graph.es["type"] == ["replaces", "similar"]
    assert graph.es["weight"] == [1.0, 0.25]
    assert graph.es["reason"] == ["moved", ""]


def test_characters_illegal_in_xml_are_replaced_and_the_rest_kept(tmp_path):
    text = "<a> & ]]> 日本語 🍞\n\x00\x1b\ud800\uffff end"
    snapshot = Snapshot([memory("a", text)], [Edge("a", "related", "a", reason="\x07")])
    graph = round_trip(tmp_path, snapshot)
    assert graph.vs["text"] == ["<a> & ]]> 日本語 🍞\n���� end"]
    assert graph.es["reason"] == ["�"]


def test_an_empty_graph_is_valid(tmp_path):
    assert round_trip(tmp_path, Snapshot([], [])).vcount() == 0
