"""One-to-one pairing in a bipartite graph.

Nodes that are alike may share one list of neighbours. Each list is then walked once, so a thousand equal rows cost a
thousand steps and not a million.
"""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)


def paired(left: Iterable[A], edges: Mapping[A, Sequence[B]], taken: Collection[B] = ()) -> dict[A, B]:
    """A largest pairing that uses nothing `taken`. Earlier members of `left` are never left out for later ones."""
    pairs: dict[A, B] = {}
    owners: dict[B, A] = {}
    unread: dict[int, Iterator[B]] = {}
    searched: set[int] = set()
    for start in left:
        # Search by breadth for a node with a free neighbour. Each node on the way then passes its partner back.
        passes_to: dict[A, A | None] = {start: None}
        waiting = deque([start])
        while waiting:
            node = waiting.popleft()
            neighbours = edges[node]
            if id(neighbours) in searched:
                continue
            searched.add(id(neighbours))
            rest = unread.setdefault(id(neighbours), iter(neighbours))
            free = next((other for other in rest if other not in owners and other not in taken), None)
            if free is not None:
                _shift(node, free, passes_to, pairs, owners)
                # A list that led nowhere stays a dead end until the pairing changes, as it now has.
                searched.clear()
                break
            for other in neighbours:
                if other in owners and owners[other] not in passes_to:
                    passes_to[owners[other]] = node
                    waiting.append(owners[other])
    return pairs


def _shift(node: A, free: B, passes_to: Mapping[A, A | None], pairs: dict[A, B], owners: dict[B, A]) -> None:
    while (previous := passes_to[node]) is not None:
        owners[free] = node
        pairs[node], free = free, pairs[node]
        node = previous
    pairs[node], owners[free] = free, node


def covers(left: Collection[A], edges: Mapping[A, Sequence[B]]) -> bool:
    """Whether every member of `left` can have a partner of its own."""
    return all(edges.get(one) for one in left) and len(paired(left, edges)) == len(left)


def flipped(edges: Mapping[A, Sequence[B]]) -> dict[B, list[A]]:
    """The same edges, seen from the other side."""
    sharing: dict[int, list[A]] = {}
    for node, neighbours in edges.items():
        sharing.setdefault(id(neighbours), []).append(node)
    groups_of: dict[B, list[int]] = {}
    for group, nodes in sharing.items():
        for other in edges[nodes[0]]:
            groups_of.setdefault(other, []).append(group)
    joined = {
        groups: [node for group in groups for node in sharing[group]] for groups in set(map(tuple, groups_of.values()))
    }
    return {other: joined[tuple(groups)] for other, groups in groups_of.items()}
