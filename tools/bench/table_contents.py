"""What each generated table holds. A table is a function that yields its heading and then its rows."""

from collections.abc import Callable, Iterator, Sequence

from results import Row, Run
from table_cells import (
    Orders,
    digits,
    gain,
    listed,
    multiples,
    named,
    nanoseconds,
    rows,
    share,
    summary,
    times,
    to,
)

Table = Iterator[list[str]]

TABLES: dict[str, Callable[[Run], Table]] = {}


def table(function: Callable[[Run], Table]) -> Callable[[Run], Table]:
    TABLES[function.__name__] = function
    return function


BANDS = [to(2, 8), to(9, 16), to(17, 32), to(33, 64), to(65, 128)]


@table
def headline(run: Run) -> Table:
    yield ["Order", "Share of the memory bandwidth", "Gain over cuBLAS"]
    for orders in BANDS:
        timed = rows(run, "gesv f64", orders)
        yield [named(orders), share(timed), gain(timed)]


@table
def other_headlines(run: Run) -> Table:
    yield ["Problem", "Order", "Share of the memory bandwidth", "Gain"]
    for label, problem, orders, peer in (
        ("Eigenvalues with vectors", SYEV, [3, 8, 32], "cuSOLVER"),
        ("SVD with vectors", GESVD, [3, 8, 32], "cuSOLVER"),
        ("Tridiagonal solves, interleaved", "gtsv a=interleaved b=interleaved", [16, 256, 1024], "cuSPARSE"),
    ):
        timed = rows(run, f"{problem} f64", orders)
        yield [label, named(orders), share(timed), f"{gain(timed, [peer.lower()])} over {peer}"]


@table
def gesv(run: Run) -> Table:
    types = ["f32", "f64", "c64", "c128"]
    yield ["Order", *(word for type_ in types for word in (f"{type_} share", "gain"))]
    for orders in BANDS:
        cells = [named(orders)]
        for type_ in types:
            timed = rows(run, f"gesv {type_}", orders)
            cells += [share(timed), gain(timed)]
        yield cells


@table
def gesv_peers(run: Run) -> Table:
    yield ["Order", "Floor", "Shoal", "cuBLAS", "MAGMA", "cuSolverDx"]
    for n in (2, 3, 4, 8, 12, 16, 22, 32, 54, 64, 128, 192, 256, 384, 512):
        row = run.row(f"gesv f64 n={n}")
        figures = [row.floor, row.time(), row.time("cublas"), row.time("magma")]
        yield [str(n), *map(nanoseconds, figures), nanoseconds(row.time("cusolverdx")) if n <= 128 else ""]


@table
def small_batches(run: Run) -> Table:
    yield ["Systems", "Type", "Order", "Gain"]
    for batch, type_, orders in ((80_000, "f64", [3]), (500_000, "c128", [6]), (256, "f64", [4, 16, 54])):
        timed = [run.row(f"gesv {type_} n={n}", batch) for n in orders]
        yield [f"{batch:,}", type_, named(orders), gain(timed)]


def operation(
    run: Run, label: str, problem: str, *bands: Orders, peers: Sequence[str] = ("cublas",)
) -> Table:
    for orders in bands:
        timed = rows(run, problem, orders)
        yield [label, named(orders), share(timed), gain(timed, peers)]


@table
def lu(run: Run) -> Table:
    yield ["Operation, in f64", "Order", "Share", "Gain"]
    yield from operation(run, "`getrs`", "getrs f64", to(2, 32), to(33, 128))
    yield from operation(run, "`getrs`, transposed", "getrs f64 op=transpose", to(2, 32))
    yield from operation(run, "`getrf`", "getrf f64", to(2, 12), to(13, 32), to(33, 128))
    keeping = "gesv f64 keep_factors"
    yield from operation(run, "`gesv` with `keep_factors`", keeping, to(2, 12), to(13, 32))
    label = "The same with pointer arrays, as cuBLAS takes them"
    yield from operation(run, label, f"{keeping} a=pointers b=pointers", to(2, 32))
    orders = [8, 32, 128]
    timed = [run.row(f"gesv f64 n={n} nrhs={n}") for n in orders]
    yield ["`gesv` with `nrhs` = n", named(orders), share(timed), gain(timed)]
    yield from operation(run, "`gesv` with a shared matrix", "gesv f64 a=shared", orders, peers=())


@table
def getrf_peers(run: Run) -> Table:
    yield ["Order of an f64 `getrf`", "Gain over the faster of cuBLAS and MAGMA"]
    for orders in (to(24, 32), to(33, 128)):
        yield [named(orders), gain(rows(run, "getrf f64", orders), ("cublas", "magma"))]


@table
def layouts(run: Run) -> Table:
    yield ["Layout", "Most time that it adds"]
    problems = [
        f"{name} {t} n={n}" for name in ("gesv", "getrf", "getrs") for t in ("f32", "f64") for n in (3, 8, 16)
    ]
    for layout in ("row-major", "interleaved"):
        ratios = []
        for problem in problems:
            operands = f"a={layout}" if problem.startswith("getrf") else f"a={layout} b={layout}"
            ratios.append(run.row(f"{problem} {operands}").time() / run.row(problem).time())
        yield [layout.capitalize(), f"{max(ratios) - 1:.1%}"]


@table
def larger_layouts(run: Run) -> Table:
    orders = [17, 24, 32, 54, 101, 128]
    yield ["Order", *map(str, orders)]
    for layout in ("row-major", "interleaved"):
        for name in ("gesv", "getrf", "getrs"):
            operands = f"a={layout}" if name == "getrf" else f"a={layout} b={layout}"
            timed, usual = (rows(run, f"{name} f64 {keys}", orders) for keys in (operands, ""))
            yield [f"`{name}`, {layout}", *multiples(timed, usual)]


@table
def open_leading_dimension(run: Run) -> Table:
    orders = [4, 20, 54]
    yield ["Order", *map(str, orders)]
    for name in ("gesv", "getrf", "getrs"):
        fixed = [run.row(f"{name} f64 n={n} a=column-major:{n + 2}") for n in orders]
        yield [f"`{name}`", *multiples(rows(run, f"{name} f64 a=column-major:open", orders), fixed)]


@table
def huard_and_lu(run: Run) -> Table:
    yield ["Problem, in f64", "By Gauss-Huard, ns", "By LU, ns"]
    for size in ("n=32", "n=54", "n=96", "n=128", "n=54 nrhs=8"):
        huard = f"{size} algorithm=huard" if "nrhs" in size else size
        timed = (run.row(f"gesv f64 {keys}") for keys in (huard, f"{size} algorithm=block"))
        yield [f"`gesv {size}`", *(nanoseconds(row.time()) for row in timed)]


SMALL_FITS = [(8, 4), (12, 6), (16, 4), (16, 8), (24, 12), (32, 8), (32, 16), (48, 12), (64, 8), (64, 16)]


@table
def solvers(run: Run) -> Table:
    yield ["Operation, in f64", "Size", "Share", "Gain"]
    bands, few = (to(2, 12), to(13, 32), to(33, 64), [96, 128]), [4, 16, 64]
    yield from operation(run, "`inverse`", "inverse f64", *bands)
    yield from operation(run, "`getri`", "getri f64", few)
    yield from operation(run, "`det`", "det f64", few, peers=())
    yield from operation(
        run, "`posv`", "posv f64", *bands[:3], to(65, 128), [192, 256, 512], peers=["cusolver"]
    )
    yield from operation(run, "`potrf`", "potrf f64", few, [128, 256, 512], peers=["cusolver"])
    yield from operation(run, "`potrs`", "potrs f64", few, peers=["cusolver"])
    for name, size, shapes in (
        ("gels", "Ten shapes between 8×4 and 64×16", SMALL_FITS),
        ("gels", "128×32 and 256×64", [(128, 32), (256, 64)]),
        ("geqrf", "8×4, 32×16 and 128×32", [(8, 4), (32, 16), (128, 32)]),
    ):
        timed = [run.row(f"{name} f64 m={m} n={n}") for m, n in shapes]
        yield [f"`{name}`", size, share(timed), gain(timed)]


@table
def solvers_in_other_types(run: Run) -> Table:
    yield ["Operation, in f32, c64 and c128", "Size", "Gain"]
    for name, peer in (("inverse", "cublas"), ("posv", "cusolver")):
        timed = [run.row(f"{name} {type_} n={n}") for type_ in ("f32", "c128") for n in (4, 12, 32, 64)]
        timed.append(run.row(f"{name} c64 n=12"))
        yield [f"`{name}`", "4, 12, 32 and 64; in c64, only 12", gain(timed, [peer])]
    shapes = ("m=8 n=4", "m=64 n=16")
    timed = [run.row(f"gels {type_} {shape}") for type_ in ("f32", "c64", "c128") for shape in shapes]
    yield ["`gels`", "8×4 and 64×16", gain(timed)]


@table
def options(run: Run) -> Table:
    yield ["Problem, in f64", "Order", "Time, as a multiple of plain `gesv`'s"]
    variants: list[tuple[str, str, list[Orders]]] = [
        ("`posv`", "posv f64", [to(2, 9), to(10, 64), to(65, 128)]),
        ("`gesv` with `rcond`", "gesv f64 rcond", [to(1, 9), to(10, 16), [32, 64, 128]]),
        ("`gesv` without pivoting", "gesv f64 pivoting=none", [[8, 32, 64]]),
    ]
    for label, problem, bands in variants:
        for orders in bands:
            pairs = zip(rows(run, problem, orders), rows(run, "gesv f64", orders))
            yield [label, named(orders), summary([a.time() / b.time() for a, b in pairs], "{:.2f}".format)]


def spectral(run: Run, problem: str, shapes: Sequence[tuple[int, int]] = ()) -> Table:
    yield ["Size", "f32, ns", "share", "cuSOLVER", "f64, ns", "share", "cuSOLVER"]
    sizes = {str(n): f"n={n}" for n in (2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128)}
    for name, size in (sizes | {f"{m}×{n}": f"m={m} n={n}" for m, n in shapes}).items():
        timed = [run.row(f"{problem} {type_} {size}") for type_ in ("f32", "f64")]
        cells = [(nanoseconds(row.time()), share([row]), gain_if_right(row, "cusolver")) for row in timed]
        yield [name, *cells[0], *cells[1]]


def gain_if_right(row: Row, peer: str) -> str:
    return gain([row], [peer]) if peer in row.timings else ""


SYEV, GESVD = "syev vectors=true", "gesvd vectors=thin"


@table
def eigenvalues(run: Run) -> Table:
    return spectral(run, SYEV)


@table
def singular_values(run: Run) -> Table:
    return spectral(run, GESVD, [(64, 16), (128, 32)])


@table
def spectra_against_cusolverdx(run: Run) -> Table:
    bands = [[2, 3, 4], [6, 8, 12], [16, 24, 32], [64]]
    yield ["Gain in f64", *(f"At {listed(orders)}" for orders in bands)]
    for problem in (SYEV, GESVD):
        gains = [gain(rows(run, f"{problem} f64", orders), ["cusolverdx"]) for orders in bands]
        yield [f"`{problem.split()[0]}`", *gains]


@table
def from_singular_values(run: Run) -> Table:
    yield ["Problem", "ns", "Share", "Time, as a multiple of `gels`'s"]
    for problem in ("polar f32 n=3 rotation", "polar f64 n=3 rotation"):
        yield [f"`{problem}`", nanoseconds(run.row(problem).time()), share([run.row(problem)]), ""]
    for size in ("m=12 n=3", "m=64 n=16", "m=128 n=32"):
        ours, plain = run.row(f"gelss f64 {size}"), run.row(f"gels f64 {size}")
        yield [
            f"`gelss f64 {size}`",
            nanoseconds(ours.time()),
            share([ours]),
            f"{ours.time() / plain.time():.2f}",
        ]


@table
def shifted(run: Run) -> Table:
    yield [
        "Order",
        "Plain",
        "Shifted by one beta",
        "By a beta for each system",
        "Masked, all wanted",
        "A random tenth wanted",
    ]
    for n in (3, 8, 16, 54):
        plain = run.figure(f"shifted n={n} plain ns")
        shifts = [f"{run.figure(f'shifted n={n} {kind} ns') / plain - 1:+.1%}" for kind in ("one", "each")]
        masks = [nanoseconds(run.figure(f"masked n={n} {wanted}% ns")) for wanted in (100, 10)]
        yield [str(n), nanoseconds(plain), *shifts, *masks]


@table
def assembled(run: Run) -> Table:
    yield [
        "Order",
        "Assembly kernel, then solve",
        "Assembled in the solver",
        "Gain",
        "Speed of the assembly kernel",
    ]
    for n in (6, 8):
        apart, fused = (run.figure(f"assembled n={n} {way} ns") for way in ("apart", "fused"))
        speed = digits(run.figure(f"assembled n={n} assembly GB/s"), 3)
        yield [str(n), nanoseconds(apart), nanoseconds(fused), times([apart / fused]), f"{speed} GB/s"]


@table
def mixed(run: Run) -> Table:
    yield ["Systems", "Orders", "A batch for each order, in turn", "One mixed plan", "Making that plan"]
    for batch, orders in ((1_000_000, to(2, 32)), (100_000, to(33, 64))):
        name = f"mixed n={orders[0]}..{orders[-1]} batch={batch}"
        both = [nanoseconds(run.figure(f"{name} {way} ns")) for way in ("uniform", "plan")]
        yield [f"{batch:,}", named(orders), *both, f"{run.figure(f'{name} grouping ms'):.0f} ms"]


@table
def products(run: Run) -> Table:
    yield ["Operation", "Order", "f32 share", "gain", "f64 share", "gain"]
    variants: list[tuple[str, str, list[Orders]]] = [
        ("`gemv`", "gemv {}", [to(2, 32), to(33, 128), [256, 512]]),
        ("`gemv`, transposed", "gemv {} op=transpose", [[3, 8, 16, 33, 64, 128, 512]]),
        ("`gemv`, shared matrix", "gemv {} a=shared", [[3, 8, 16, 32], [64, 128], [256, 512]]),
        ("`gemm`", "gemm {}", [to(2, 16), to(17, 32), [48, 64, 128], [256, 512]]),
    ]
    for label, problem, bands in variants:
        for orders in bands:
            single, double = (rows(run, problem.format(type_), orders) for type_ in ("f32", "f64"))
            yield [label, named(orders), share(single), gain(single), share(double), gain(double)]
    for label, size, *figures in operation(run, "`trsm`", "trsm f64", to(2, 19), to(20, 64)):
        yield [label, size, "", "", *figures]


@table
def complex_products(run: Run) -> Table:
    yield ["Operation, in c64 and c128", "Order", "Gain"]
    for name, orders in (("gemv", [3, 8, 16, 33, 64, 128]), ("gemm", [3, 8, 16, 32, 64, 128])):
        yield [
            f"`{name}`",
            named(orders),
            gain(rows(run, f"{name} c64", orders) + rows(run, f"{name} c128", orders)),
        ]


@table
def product_layouts(run: Run) -> Table:
    def timed(layout: str, orders: Orders, names: Sequence[str] = ("gemv", "gemm")) -> list[Row]:
        operands = {"gemv": "a={0} x={0} y={0}", "gemm": "a={0} b={0} c={0}"}
        return [
            row for name in names for row in rows(run, f"{name} f64 {operands[name].format(layout)}", orders)
        ]

    yield ["Products in f64", "Least share"]
    usual = timed("row-major", [3, 8, 16]) + timed("pointers", [3, 8, 16]) + timed("interleaved", [3, 8])
    yield [
        "Row-major or by pointers at orders 3, 8 and 16, and interleaved at 3 and 8",
        share([min(usual, key=lambda row: row.floor / row.time())]),
    ]
    for name in ("gemv", "gemm"):
        yield [f"Interleaved `{name}` at order 16", share(timed("interleaved", [16], [name]))]


@table
def run_all(run: Run) -> Table:
    row = run.row("gemv f32 n=128 a=shared", 144_000)
    yield ["Shoal, in one `run_all`", "One `cublasSgemm` over the same vectors"]
    yield [f"{row.time(solver) * row.batch / 1000:.0f} µs" for solver in ("shoal", "cublas")]


@table
def extremes(run: Run) -> Table:
    # A row from each part shows that the run is the whole suite.
    run.row("gesv f64 n=4", 256).time("cublas")
    run.row("geqrf f64 m=8 n=4")
    run.row("gemv f32 n=128 a=shared", 144_000).time("cublas")
    everything = [row for timed in run.rows.values() for row in timed]
    compared = [row for row in everything if "cublas" in row.timings]
    small = {f"n={n}" for n in to(1, 32)}
    small_lu = [
        row
        for row in compared
        if row.problem.startswith(("gesv", "getrf", "getrs")) and small & set(row.problem.split())
    ]
    yield ["In the whole suite", "Figure", "Problem"]
    slowest = min(small_lu, key=lambda row: row.time("cublas") / row.time())
    least_gain = slowest.time("cublas") / slowest.time()
    yield [
        "The smallest gain of `gesv`, `getrf` or `getrs`, to order 32",
        f"{least_gain:.2f}×",
        f"`{slowest.problem}`",
    ]
    for solver, name, timed in (("shoal", "Shoal", everything), ("cublas", "cuBLAS", compared)):
        worst = max(timed, key=lambda row: row.timing(solver).ratio)
        yield [f"{name}'s worst residual ratio", f"{worst.timing(solver).ratio:.1f}", f"`{worst.problem}`"]


@table
def streaming(run: Run) -> Table:
    yield ["Host memory", "Order", "Shoal, GB/s", "Against the copy", "Device memory"]
    orders = [8, 16, 32]
    for memory, gib in (("pinned", 16), ("pageable", 2)):
        ours, copies, taken = (
            [run.figure(f"{memory} {gib} GiB n={n} {what}") for n in orders]
            for what in ("Shoal GB/s", "copy GB/s", "device MiB")
        )
        against = times([a / b for a, b in zip(ours, copies)])
        yield [
            f"{gib} GiB, {memory}",
            named(orders),
            summary(ours, "{:.1f}".format),
            against,
            f"{max(taken):.0f} MiB",
        ]


@table
def large_product(run: Run) -> Table:
    yield ["`Group::gemm` of order 8,192", "cuBLAS on the device", "On the device", "From pinned memory"]
    for type_ in ("f32", "f64"):
        yield [
            type_,
            *(f"{run.figure(f'product {type_} {way} ms'):.2f} ms" for way in ("cuBLAS", "device", "pinned")),
        ]


@table
def latency(run: Run) -> Table:
    yield ["Step", "Time on the host"]
    for label, name, decimals in (
        ("A repeated `plan`, from a descriptor", "plan from a descriptor ns", 0),
        ("A repeated `plan`, from text", "plan from text ns", 0),
        ("A process's first hit on disk, to the end of its first launch", "first disk hit ms", 2),
        ("A later hit on disk, to the end of its first launch", "later disk hit ms", 2),
        ("`run`", "run on a stream of its own us", 2),
        ("A bare `cuLaunchKernel` of the same kernel", "bare launch on a stream of its own us", 2),
    ):
        yield [label, f"{run.figure(name):.{decimals}f} {name.split()[-1].replace('us', 'µs')}"]


@table
def cold_plans(run: Run) -> Table:
    def cell(problem: str, orders: Orders) -> str:
        seconds = sorted(run.figure(f"cold {problem.format(n)} ms") / 1000 for n in orders)
        return "–".join(dict.fromkeys(f"{value:.2f}" for value in (seconds[0], seconds[-1]))) + " s"

    yield ["Order, in f64", "`gesv`", "With `keep_factors`", "`getrf`", "`getrs`"]
    others = ("gesv f64 n={} keep_factors=true", "getrf f64 n={}", "getrs f64 n={}")
    for orders in (to(1, 3), [4], to(5, 32), [128]):
        sample = [9, 16, 32] if orders == to(5, 32) else orders
        yield [named(orders), cell("gesv f64 n={}", orders), *(cell(problem, sample) for problem in others)]
