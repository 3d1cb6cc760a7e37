"""Arrays as they come: transposed, sliced, reversed, broadcast, read-only and worse."""

import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from support import only, random, regular

from shoal import _problems
from shoal._job import F64, Job
from shoal._layouts import fit

# For each layout: how to store a batch, and the view of that which is the batch again.
LAYOUTS = {
    "transposed": (lambda x: x.swapaxes(1, 2), lambda x: x.swapaxes(1, 2)),
    "sliced": (lambda x: np.pad(x, [(0, 0), (1, 1), (1, 1)]), lambda x: x[:, 1:-1, 1:-1]),
    "every_other_system": (lambda x: x.repeat(2, 0), lambda x: x[::2]),
    "interleaved": (lambda x: x.swapaxes(0, 2), lambda x: x.swapaxes(0, 2)),
}
NO_LAYOUT = {"every_other_entry": (lambda x: x.repeat(2, 2), lambda x: x[..., ::2])}
VIEWS = LAYOUTS | NO_LAYOUT


def viewed(side, name, array):
    store, view = VIEWS[name]
    return view(side.put(store(array)))


@pytest.mark.parametrize("name", VIEWS)
def test_views_give_the_same_solution(side, name):
    a, b = regular(7, 3, 3), random(7, 3, 2)
    side.check(side.solve(viewed(side, name, a), viewed(side, name, b)), np.linalg.solve(a, b))


@pytest.mark.parametrize("name", ["transposed", "interleaved"])
def test_views_are_factored_as_they_read(side, name):
    root = regular(7, 3, 3, dtype=complex)
    a = root @ root.conj().swapaxes(1, 2)
    side.check(side.cholesky(viewed(side, name, a)), np.linalg.cholesky(a))
    lu, pivots = side.lu_factor(viewed(side, name, root))
    b = random(7, 3, 2)
    by_columns = side.put(side.get(pivots).T).T
    side.check(side.lu_solve(lu, by_columns, side.put(b)), np.linalg.solve(root, b))


@only("numpy_host", "torch_gpu")
@pytest.mark.parametrize("name", VIEWS)
def test_only_a_view_that_fits_no_layout_is_copied(side, name):
    batch = 2000
    a, b = viewed(side, name, regular(batch, 3, 3)), viewed(side, name, random(batch, 3, 2))
    side.solve(a, b)
    if side.on_gpu:
        cuda = side.module.cuda
        cuda.reset_peak_memory_stats()
        before = cuda.memory_allocated()
        side.solve(a, b, info=True)
        taken = cuda.max_memory_allocated() - before
    else:
        tracemalloc.start()
        side.solve(a, b, info=True)
        taken = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (taken > 1.5 * b.nbytes) == (name in NO_LAYOUT)


@only("numpy_host", "numpy_streamed", "numpy_gpu", "cupy_gpu", "jax_gpu")
def test_negative_strides(side):
    a, b = regular(7, 3, 3), random(7, 3, 2)
    x = side.solve(side.put(a)[::-1], side.put(b)[:, ::-1])
    side.check(x, np.linalg.solve(a[::-1], b[:, ::-1]))


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def field(array):
    """Aligned, but with strides of one and a half elements."""
    records = np.zeros(array.shape, [("value", array.dtype), ("tag", np.float64)])
    records["value"] = array
    return records["value"]


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def repeated(array):
    return np.broadcast_to(array[0], array.shape)


def sliding(array):
    return as_strided(array, strides=(array.itemsize, *array.strides[1:]), writeable=False)


@only("numpy_host", "numpy_streamed", "numpy_gpu")
@pytest.mark.parametrize(
    "disguise", [read_only, unaligned, field, swapped, repeated, sliding, np.ndarray.tolist]
)
def test_numpy_arrays_of_every_kind(side, disguise):
    a, b = regular(7, 3, 3, dtype=complex), disguise(random(7, 3, 2, dtype=complex))
    if disguise not in (repeated, sliding):
        a = disguise(a)
    side.check(side.solve(a, b), np.linalg.solve(np.array(a, complex), np.array(b, complex)))


def shuffled(rng, array):
    """A view of the batch with its axes stored in any order, and taken with any step."""
    axes = array.ndim - 2
    order = [*rng.permutation(axes), axes, axes + 1]
    stored = array.transpose(order).copy().transpose(np.argsort(order))
    return stored[
        tuple(
            slice(None, None, rng.choice([2, -2])) if rng.random() < 0.4 else slice(size // 2)
            for size in array.shape[:axes]
        )
    ]


@only("numpy_host", "numpy_streamed", "numpy_gpu")
def test_any_batches_broadcast_whatever_their_strides(side):
    rng = np.random.default_rng(8)
    for _ in range(300):
        batch = rng.integers(1, 4, rng.integers(4))
        a_batch, b_batch = (np.where(rng.random(len(batch)) < 0.3, 1, batch)[rng.integers(3) :] for _ in "ab")
        a, b = shuffled(rng, regular(*2 * a_batch, 3, 3)), shuffled(rng, random(*2 * b_batch, 3, 2))
        side.check(side.solve(a, b), np.linalg.inv(a) @ b)


def test_a_layout_that_fits_addresses_every_entry_of_the_view():
    rng = np.random.default_rng(8)
    kinds = set()
    for _ in range(5000):
        axes = rng.integers(2, 5)
        sizes = rng.integers(1, 5, axes)
        offsets = np.arange(sizes.prod()).reshape(sizes).transpose(rng.permutation(axes))
        view = offsets[tuple(slice(rng.choice([None, 2]), None, rng.choice([1, 1, 1, 2, -1])) for _ in sizes)]
        if view.size == 0:
            continue
        batch = tuple(3 if size == 1 and rng.random() < 0.5 else size for size in view.shape[:-2])
        rows, columns = core = view.shape[-2:]
        layout = fit(batch, core, view.shape, tuple(stride // view.itemsize for stride in view.strides))
        kinds.add(layout and layout.kind)
        if layout is None:
            continue
        expected = np.broadcast_to(view, batch + core).reshape(-1, rows, columns) - view.flat[0]
        k, i, j = np.indices(expected.shape)
        if layout.kind == "interleaved":
            assert layout.stride >= len(expected)
            found = (j * rows + i) * layout.stride + k
        else:
            along, across, length = (i, j, rows) if layout.kind == "column-major" else (j, i, columns)
            assert layout.ld >= length and (layout.stride or 0) >= 0
            found = k * (layout.stride or 0) + across * layout.ld + along
        np.testing.assert_array_equal(found, expected)
    assert kinds == {"column-major", "row-major", "interleaved", None}


def test_all_amounts_of_padding_share_one_kernel():
    def text(padding):
        return Job(_problems.det(False, (2, 3, 3)), F64, ((2, 3, 3), (100, 3 + padding, 1), 1, None)).text

    assert text(1) == text(2) == text(9) != text(0)
