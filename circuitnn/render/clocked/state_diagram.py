"""A state graph as DOT text. State i is the node `s<i>`, and has that id in an SVG."""

from collections.abc import Iterator

from circuitnn.render import styles
from circuitnn.render.clocked.state_graph import StateGraph
from circuitnn.render.diagram import Diagram
from circuitnn.render.dot import digraph, statement

# A longer chain of states is folded into two rows.
_LONGEST_ROW = 6


def state_dot(graph: StateGraph, heading: Diagram | None = None, **attributes: str | float) -> str:
    """Keywords are Graphviz's own graph attributes."""
    title = styles.heading(heading) if heading else {}
    return digraph(
        {"rankdir": "LR", "nodesep": 0.4, "ranksep": 0.3, **title, **attributes}, _statements(graph)
    )


def _statements(graph: StateGraph) -> Iterator[str]:
    for index, state in enumerate(graph.states):
        yield statement(f"s{index}", {"id": f"s{index}", **styles.state_style(state.values, state.outputs)})
        if state.is_initial:
            yield statement(f"start{index}", styles.START)
            yield statement(f"start{index} -> s{index}", {})
    # Transitions between the same two states share an arrow, with a line for each.
    lines: dict[tuple[int, int], list[str]] = {}
    for source, target, condition, outputs in graph.transitions:
        lines.setdefault((source, target), []).append(" / ".join(filter(None, (condition, outputs))))
    folded = _second_row(graph)
    for (source, target), texts in lines.items():
        style = styles.transition_style(texts)
        if source in folded:
            yield statement(f"s{target} -> s{source}", {**style, "dir": "back"})
        else:
            yield statement(f"s{source} -> s{target}", style)


def _second_row(graph: StateGraph) -> set[int]:
    """The states in the far half of a long chain. Their arrows point back towards the start."""
    steps = {index: 0 for index, state in enumerate(graph.states) if state.is_initial}
    for source, target, _, _ in graph.transitions:
        steps.setdefault(target, steps[source] + 1)
    length = max(steps.values()) + 1
    return {state for state, count in steps.items() if length > _LONGEST_ROW and 2 * count >= length}
