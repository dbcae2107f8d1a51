"""Turn a tape into a short list of NumPy calls.

The numbers are kept in two arrays. The varying array has a row for each node that depends on the data, and a column for
each example. The shared array has a row for each other node, and one column. A node's *place* is its row.

Nodes with the same depth and operation form a group. They get neighbouring places, so that one call computes them all.
Dot products with the same inputs become one matrix product, and so do row sums with the same inputs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd._core.arrays import Array, or_nan
from autograd.batching.tape import ROW_SUM, GradientTerm, Tape
from autograd.engine import Op, add, multiply
from autograd.functions import dot_op, split_dot

CHUNK_FLOATS = 1 << 20  # working memory, 8 MB; rows are taken in chunks that fit
WIDE = 128  # a table with this many columns is slow to transpose


class Block(NamedTuple):
    """Some nodes, by their places in the varying or the shared array."""

    varying: bool
    places: NDArray[np.intp]
    steps: tuple[int, ...] | None  # the spacing of the places along each axis. If it is even, no copy is needed


class Call(NamedTuple):
    """One step of a plan. `prepare` takes the blocks as arrays, output last, and returns a function to call."""

    prepare: Callable[..., Callable[[], Any]]
    blocks: list[Block]


class Plan:
    """The calls that compute a tape's outputs, their mean, and if asked that mean's gradient."""

    def __init__(self, tape: Tape, gradient: bool) -> None:
        terms = tape.differentiate() if gradient else []
        count = len(tape.parameters)
        size = len(tape.nodes) if gradient else tape.forward_size
        self.tape, self.place = tape, np.arange(size)
        self.used = {True: 0, False: count}  # places used in the varying (True) and the shared (False) array
        self.loading: list[Call] = []  # the calls that no parameter affects: needed only when the rows change
        self.calls: list[Call] = []
        # A dot product with a bias has the ones as its last input. We put a row of ones straight after its other
        # inputs, so that a single view covers them all.
        self.ones: set[int] = set()
        self._before_ones = {n.inputs[-2] for n in tape.nodes[count:size] if n.inputs[-1:] == (tape.ones,)}

        self.columns = []
        for columns in tape.graph.columns:
            self.columns.append(self._assign_places([tape.ids[x] for x in columns], varying=True))
        self.ones.update(self._assign_places([tape.ones], varying=True).places.tolist())
        self._assign_places([tape.row_weight], varying=True)
        constants = [i for i in range(count, size) if tape.nodes[i].op == "constant"]
        self._assign_places(constants, varying=False)
        self.computed = {True: self.used[True], False: self.used[False]}  # where the computed nodes start
        self.values_end = self.used[True]  # the values come before the gradients

        groups: dict[Any, list[int]] = defaultdict(list)
        for i in range(count, size):
            if tape.nodes[i].inputs:
                groups[self._group_of(i)].append(i)
        for key in sorted(groups, key=itemgetter(0, 1)):
            members = groups[key]
            schedule = self._row_sums if tape.nodes[members[0]].op is ROW_SUM else self._operations
            calls = self.calls if tape.recomputed[members[0]] else self.loading
            calls.extend(schedule(members))
            if members[0] < tape.forward_size:
                self.values_end = self.used[True]
        first_term = self.used[False]
        owners = self._schedule_gradient(terms)
        self.outputs, self.mean = self.block(tape.outputs), self.place.item(tape.mean)

        self.shared = np.zeros((self.used[False], 1))
        self.shared[self.place[constants], 0] = [tape.nodes[i].detail for i in constants]
        self.parameters, term_values = self.shared[:count, 0], self.shared[first_term:, 0]
        self.gradient: Callable[[], Array] = term_values.copy
        if gradient and not np.array_equal(owners, np.arange(count)):  # not exactly one term for each, in order
            self.gradient = partial(_sum_by_parameter, owners, term_values, count)
        copies = [
            b.places.size for call in self.loading + self.calls for b in call.blocks if b.varying and b.steps is None
        ]
        self.chunk_rows = max(1, CHUNK_FLOATS // (self.used[True] + sum(copies)))

    def untransposed_tables(self) -> dict[int, int]:
        """The first place and the width of each wide table that need not be transposed.

        That is so if only matrix products read the table, and each of them reads all of its columns.
        """
        uses = [(c.prepare, b) for c in self.loading + self.calls for b in c.blocks if b.varying]
        uses.append((bind, self.outputs))  # reading the outputs is a use too, and is no matrix product
        found = {}
        for table in self.columns:
            start, width = table.places.item(0), len(table.places)
            if width < WIDE:
                continue
            end = start + width
            all_columns = [list(range(start, end))]
            if end in self.ones:
                all_columns.append(list(range(start, end + 1)))
            readers = [(prepare, b) for prepare, b in uses if ((b.places >= start) & (b.places < end)).any()]
            if all(f in (_matrix_product, _row_products) and b.places.tolist() in all_columns for f, b in readers):
                found[start] = width
        return found

    def _group_of(self, i: int) -> Hashable:
        """A key that is equal for nodes that one call can compute together."""
        tape, (op, inputs, _) = self.tape, self.tape.nodes[i]
        if op is ROW_SUM:
            detail: Hashable = inputs[1] == tape.ones
        elif op is dot_op:
            w, x, _ = split_dot(inputs)
            w_varies, x_varies = tape.varying[w[0]], tape.varying[x[0]]
            common_inputs = x if x_varies and not w_varies else None  # those of a matrix product
            detail = (w_varies, x_varies, tape.varying[inputs[-1]], common_inputs)
        else:
            detail = tuple(tape.varying[x] for x in inputs)
        return i >= tape.forward_size, tape.depth[i], tape.recomputed[i], op, len(inputs), detail

    def _operations(self, members: list[int]) -> Iterator[Call]:
        tape, op = self.tape, self.tape.nodes[members[0]].op
        first_inputs = self.place[[tape.nodes[i].inputs[:8] for i in members]]
        members = [members[k] for k in np.lexsort(first_inputs.T[::-1])]  # so that the inputs are read without a copy
        inputs = [tape.nodes[i].inputs for i in members]
        out = self._assign_places(members, tape.varying[members[0]])
        if op is not dot_op:
            columns = np.transpose(inputs)
            operands = [self.block(columns)] if op.variadic else [self.block(column) for column in columns]
            yield Call(partial(bind, op), [*operands, out])
            return
        w, x, bias = zip(*map(split_dot, inputs))
        if tape.varying[x[0][0]] and not tape.varying[w[0][0]]:
            yield Call(_matrix_product, [self.block(w), self.block(x[0]), out])
        else:
            yield Call(_paired_products, [self.block(w), self.block(x), out])
        if bias[0]:
            yield Call(partial(bind, add), [out, self.block([b for (b,) in bias]), out])

    def _row_sums(self, members: list[int]) -> Iterator[Call]:
        pairs: dict[int, dict[int, int]] = defaultdict(dict)
        for i in members:
            left, right = self.tape.nodes[i].inputs
            pairs[left][right] = i
        place = self.place.item
        rights_of = {left: sorted(pairs[left], key=place) for left in sorted(pairs, key=place)}
        for rights, lefts in _group_by_right_factors(rights_of):
            out = self._assign_places([pairs[left][right] for left in lefts for right in rights], varying=False)
            yield Call(_row_products, [self.block(lefts), self.block(rights), out])

    def _schedule_gradient(self, terms: list[GradientTerm]) -> NDArray[np.intp]:
        """Add the calls that compute the gradient's terms. Returns the parameter that each term belongs to."""
        rights: dict[int, list[int]] = defaultdict(list)
        owners: dict[int, list[int]] = defaultdict(list)
        upstreams: list[int] = []  # these three are for the shared terms
        shared_locals: list[int] = []
        shared_owners: list[int] = []
        for upstream, local, parameters in sorted(terms, key=lambda term: term.parameters[0]):
            if self.tape.varying[upstream]:
                rights[upstream] += local
                owners[upstream] += parameters
            else:
                upstreams += [upstream] * len(local)
                shared_locals += local
                shared_owners += parameters
        in_order: list[int] = []
        for right, lefts in _group_by_right_factors(rights):
            out = self._reserve(len(lefts) * len(right), varying=False)
            self.calls.append(Call(_row_products, [self.block(lefts), self.block(right), out]))
            for left in lefts:
                in_order += owners[left]
        if upstreams:
            blocks = [self.block(upstreams), self.block(shared_locals), self._reserve(len(upstreams), varying=False)]
            self.calls.append(Call(partial(bind, multiply), blocks))
        return np.array(in_order + shared_owners, dtype=np.intp)

    def _reserve(self, count: int, varying: bool) -> Block:
        """Reserve the next `count` places in one of the two arrays."""
        self.used[varying] += count
        return Block(varying, np.arange(self.used[varying] - count, self.used[varying]), (1,))

    def _assign_places(self, ids: Any, varying: bool) -> Block:
        """Give these nodes the next free places."""
        block = self._reserve(len(ids), varying)
        self.place[ids] = block.places
        if varying and ids[-1] in self._before_ones:
            self.ones.update(self._reserve(1, varying).places.tolist())
        return block

    def block(self, ids: Any) -> Block:
        """Where these nodes are. They must be all varying or all shared."""
        ids = np.asarray(ids)
        places = self.place[ids]
        if ids.ndim == 1 and len(ids) > 1 and ids[-1] == self.tape.ones and places[-2] + 1 in self.ones:
            places[-1] = places[-2] + 1
        steps = []
        for axis, length in enumerate(places.shape):
            gaps = np.diff(places, axis=axis) if length > 1 else np.ones(1)
            steps.append(int(gaps.flat[0]) if (gaps == gaps.flat[0]).all() else -1)
        return Block(self.tape.varying[ids.flat[0]], places, tuple(steps) if min(steps) >= 0 else None)


def _group_by_right_factors(rights: Mapping[int, Sequence[int]]) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """Each list of right factors, with all the left factors that are paired with it."""
    lefts = defaultdict(list)
    for left, right in rights.items():
        lefts[tuple(right)].append(left)
    yield from lefts.items()


def _sum_by_parameter(owners: NDArray[np.intp], term_values: Array, count: int) -> Array:
    """Add up the terms of each parameter's gradient."""
    return np.bincount(owners, term_values, count).astype(float, copy=False)


def _matrix_product(w: Array, x: Array, out: Array) -> Callable[[], Any]:
    return bind_matmul(w[:, :, 0], x, out)


def _paired_products(w: Array, x: Array, out: Array) -> Callable[[], Any]:
    shape = (*w.shape[:2], out.shape[1])
    return partial(np.einsum, "mkr,mkr->mr", np.broadcast_to(w, shape), np.broadcast_to(x, shape), out=out)


def _row_products(left: Array, right: Array, out: Array) -> Callable[[], Any]:
    return bind_matmul(left, right.T, out.reshape(len(left), len(right)))


# ---- Compute an operation on arrays. A kernel fills `out`, with NaN or infinity wherever the scalar Op would raise.

SMALL = 5_000  # numbers in an array


def bind(op: Op, *arrays: Array) -> Callable[[], Any]:
    """Return a function that applies `op` to the arrays, and writes the result into the last one.

    The operands of a variadic Op are stacked in one array.
    """
    *operands, out = arrays
    f = op.vectorized
    if f is None:
        return lambda: np.copyto(out, or_nan(op, operands[0] if op.variadic else operands))
    function: Any = f
    fixed: tuple[Any, ...] = ()
    if type(f) is partial and not f.keywords:
        function, fixed = f.func, f.args
    if function in (np.maximum, np.minimum):  # these two are several times slower on a single number than on an array
        shape = out.shape if out.size <= SMALL else out.shape[-1:]  # one long row is nearly as quick, in less memory
        return partial(function, *(np.full(shape, x, float) for x in fixed), *operands, out=out)
    if isinstance(getattr(function, "__self__", function), np.ufunc):  # a ufunc can write straight into the output
        # NumPy is quickest with a single number if that is an array with no axes.
        inputs = [*map(np.array, fixed), *(x.squeeze() if x.shape == (1, 1) else x for x in operands)]
        if isinstance(function, np.ufunc):
            return partial(function, *inputs, out)  # a call with no keyword is quicker
        return partial(function, *inputs, out=out)
    return lambda: np.copyto(out, f(*operands))


def bind_matmul(a: Array, b: Array, out: Array) -> Callable[[], Any]:
    """Return a function that writes the matrix product of a and b into `out`."""
    # `dot` is quicker to start than `matmul`, but it first clears `out`, and it copies an array that has gaps.
    if out.size <= SMALL and out.flags.c_contiguous and a.flags.forc and b.flags.forc:
        return partial(a.dot, b, out)
    return partial(np.matmul, a, b, out)
