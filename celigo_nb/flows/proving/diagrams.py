"""Sets of records as decision diagrams. A variable is a field, and its values are numbered classes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

Node = int
NOTHING, EVERYTHING = 0, 1
Choice = dict[int, int]
"""A class by variable. One that is left out may have any."""

_LAST = 1 << 30


class TooLargeError(Exception):
    """The search has used up its steps."""


class Diagrams:
    """Equal sets are the same node, so a set is empty exactly if it is `NOTHING`."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        """How many it may still take."""
        self._nodes: list[tuple[int, tuple[Node, ...]]] = [(_LAST, ()), (_LAST, ())]
        self._numbers: dict[tuple[int, tuple[Node, ...]], Node] = {}
        self._intersections: dict[tuple[Node, Node], Node] = {}
        self._complements = {NOTHING: EVERYTHING, EVERYTHING: NOTHING}
        self._cheapest: dict[Node, tuple[int, Choice]] = {EVERYTHING: (0, {})}

    def where(self, variable: int, by_class: Iterable[bool]) -> Node:
        return self._node(variable, tuple(map(int, by_class)))

    def complement(self, node: Node) -> Node:
        if node not in self._complements:
            variable, children = self._nodes[node]
            other = self._node(variable, tuple(map(self.complement, children)))
            self._complements[node], self._complements[other] = other, node
        return self._complements[node]

    def every(self, *nodes: Node) -> Node:
        return reduce(self._both, nodes, EVERYTHING)

    def some(self, *nodes: Node) -> Node:
        return self.complement(self.every(*map(self.complement, nodes)))

    def without(self, node: Node, other: Node) -> Node:
        return self._both(node, self.complement(other))

    def whatever(self, node: Node, variables: Sequence[int]) -> Node:
        """The records that stay in the set whatever class these variables are given."""
        done: dict[Node, Node] = {}
        last = max(variables, default=-1)

        def visit(each: Node) -> Node:
            variable, children = self._nodes[each]
            if variable <= last and each not in done:
                below = tuple(map(visit, children))
                done[each] = self.every(*below) if variable in variables else self._node(variable, below)
            return done.get(each, each)

        return visit(node)

    def holds(self, node: Node, choice: Choice) -> bool:
        """Whether the set has this record. Here a variable that is left out has class 0."""
        while node > EVERYTHING:
            variable, children = self._nodes[node]
            node = children[choice.get(variable, 0)]
        return node == EVERYTHING

    def cheapest(self, node: Node, costs: Mapping[int, Sequence[int]]) -> tuple[int, Choice]:
        """A member of a set that is not empty, and its cost. `costs` is by variable and class, and never changes."""
        if node not in self._cheapest:
            variable, children = self._nodes[node]
            cost, at = min(
                (self.cheapest(child, costs)[0] + costs[variable][at], at) for at, child in enumerate(children) if child
            )
            self._cheapest[node] = cost, {variable: at} | self._cheapest[children[at]][1]
        return self._cheapest[node]

    def _node(self, variable: int, children: tuple[Node, ...]) -> Node:
        self.steps -= len(children)
        if self.steps < 0:
            raise TooLargeError
        if children.count(children[0]) == len(children):
            return children[0]
        number = self._numbers.setdefault((variable, children), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((variable, children))
        return number

    def _both(self, first: Node, second: Node) -> Node:
        if first > second:
            first, second = second, first
        if first <= EVERYTHING or first == second:
            return first and second
        if (known := self._intersections.get((first, second))) is None:
            (one, left), (other, right) = self._nodes[first], self._nodes[second]
            if one < other:
                right = (second,) * len(left)
            elif other < one:
                left = (first,) * len(right)
            known = self._node(min(one, other), tuple(map(self._both, left, right)))
            self._intersections[first, second] = known
        return known
