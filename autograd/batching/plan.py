"""Schedule a tape as a few array calls.

Varying nodes are the rows of one nodes-by-rows array, and shared nodes those of a one-column array. Nodes with the same
depth and operation form a group, which fills one contiguous block with one call. Dots that share their inputs become
one matrix product, and so do row sums that share theirs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd.batching.kernels import kernel_of
from autograd.batching.tables import Array
from autograd.batching.tape import ROW_SUM, Tape
from autograd.functions import dot_op

CHUNK_FLOATS = 1 << 20  # working memory, 8 MB; rows are taken in chunks that fit


class Block(NamedTuple):
    """Some nodes, by their places in the varying or the shared array."""

    varying: bool
    places: NDArray[np.intp]
    steps: tuple[int, ...] | None  # along each axis, if they are evenly spaced; then a view can stand in for a copy


class Call(NamedTuple):
    """`prepare` takes the blocks as arrays, output last, and returns the call to make for each chunk."""

    prepare: Callable[..., Callable[[], Any]]
    blocks: list[Block]


class Plan:
    """The calls that compute the first `size` nodes of a tape. `sums` are the shared nodes to report."""

    def __init__(self, tape: Tape, size: int, sums: list[int]) -> None:
        self.tape = tape
        self.place = np.zeros(size, dtype=np.intp)
        self.used = {True: 0, False: 0}
        self.loading: list[Call] = []  # the calls that no parameter affects: needed only when the rows change
        self.calls: list[Call] = []
        groups: dict[Any, list[int]] = defaultdict(list)
        for i, node in enumerate(tape.nodes[:size]):
            groups[self._group_of(i) if node.inputs else tape.varying[i]].append(i)
        self._allot(groups.pop(False, []), varying=False)  # the parameters come first
        self._allot(groups.pop(True), varying=True)  # the columns, then the ones and the weights
        self.columns = self.used[True] - 2
        self.values_end = self.used[True]  # the values come before the gradients
        for key in sorted(groups, key=itemgetter(0, 1)):
            members = groups[key]
            schedule = self._row_sums if tape.nodes[members[0]].op is ROW_SUM else self._operations
            (self.calls if tape.moving[members[0]] else self.loading).extend(schedule(members))
            if members[0] < tape.forward_size:
                self.values_end = self.used[True]
        self.outputs, self.sums = self.block(tape.outputs), self.place[sums]

        self.shared = np.zeros((self.used[False], 1))
        for i, node in enumerate(tape.nodes[:size]):
            if node.op == "constant":
                self.shared[self.place[i]] = node.detail
        copies = [
            b.places.size for call in self.loading + self.calls for b in call.blocks if b.varying and b.steps is None
        ]
        self.chunk_rows = max(1, CHUNK_FLOATS // (self.used[True] + sum(copies)))

    def _group_of(self, i: int) -> Hashable:
        tape, (op, inputs, _) = self.tape, self.tape.nodes[i]
        if op is ROW_SUM:
            detail: Hashable = inputs[1] == tape.ones
        elif op is dot_op:
            n = len(inputs) // 2
            kinds = [tape.varying[x] for x in inputs[::n]]
            detail = (*kinds, tape.varying[inputs[-1]], inputs[n : 2 * n] if kinds[:2] == [False, True] else None)
        else:
            detail = tuple(tape.varying[x] for x in inputs)
        return i >= tape.forward_size, tape.depth[i], tape.moving[i], op, len(inputs), detail

    def _operations(self, members: list[int]) -> Iterator[Call]:
        tape, op = self.tape, self.tape.nodes[members[0]].op
        inputs = np.array([tape.nodes[i].inputs for i in members])
        order = np.lexsort(self.place[inputs].T[::-1])  # follow the order of the inputs, to read them without a copy
        inputs, out = inputs[order], self._allot(np.array(members)[order], tape.varying[members[0]])
        if op is not dot_op:
            operands = [self.block(inputs.T)] if op.variadic else [self.block(column) for column in inputs.T]
            yield Call(partial(_elementwise, kernel_of(op)), [*operands, out])
            return
        n = inputs.shape[1] // 2
        w, x, bias = inputs[:, :n], inputs[:, n : 2 * n], inputs[:, 2 * n :]
        if tape.varying[x[0, 0]] and not tape.varying[w[0, 0]]:
            yield Call(_matrix_product, [self.block(w), self.block(x[0]), out])
        else:
            yield Call(_paired_products, [self.block(w), self.block(x), out])
        if bias.size:
            yield Call(partial(_elementwise, np.add), [out, self.block(bias[:, 0]), out])

    def _row_sums(self, members: list[int]) -> Iterator[Call]:
        """Find the rectangles: left factors that are each paired with the same list of right factors."""
        pairs: dict[int, dict[int, int]] = defaultdict(dict)
        for i in members:
            left, right = self.tape.nodes[i].inputs
            pairs[left][right] = i
        place = self.place.item
        rectangles = defaultdict(list)
        for left in sorted(pairs, key=place):
            rectangles[tuple(sorted(pairs[left], key=place))].append(left)
        for rights, lefts in rectangles.items():
            out = self._allot([pairs[left][right] for left in lefts for right in rights], varying=False)
            yield Call(_row_products, [self.block(lefts), self.block(rights), out])

    def _allot(self, ids: Any, varying: bool) -> Block:
        self.place[ids] = places = np.arange(self.used[varying], self.used[varying] + len(ids))
        self.used[varying] += len(ids)
        return Block(varying, places, (1,))

    def block(self, ids: Any) -> Block:
        ids = np.asarray(ids)
        places = self.place[ids]
        steps = []
        for axis, length in enumerate(places.shape):
            gaps = np.diff(places, axis=axis) if length > 1 else np.ones(1)
            steps.append(int(gaps.flat[0]) if (gaps == gaps.flat[0]).all() else -1)
        return Block(self.tape.varying[ids.flat[0]], places, tuple(steps) if min(steps) >= 0 else None)


def _elementwise(kernel: Callable[..., Any], *arrays: Array) -> Callable[[], Any]:
    return partial(kernel, *arrays[:-1], out=arrays[-1])


def _matrix_product(w: Array, x: Array, out: Array) -> Callable[[], Any]:
    return partial(np.matmul, w[:, :, 0], x, out)


def _paired_products(w: Array, x: Array, out: Array) -> Callable[[], Any]:
    shape = (*w.shape[:2], out.shape[1])
    return partial(np.einsum, "mkr,mkr->mr", np.broadcast_to(w, shape), np.broadcast_to(x, shape), out=out)


def _row_products(left: Array, right: Array, out: Array) -> Callable[[], Any]:
    return partial(np.matmul, left, right.T, out.reshape(len(left), len(right)))
