"""The tables of the band solves."""

from results import Run
from table_cells import gain, listed, nanoseconds, rows, share
from table_contents import Table, table

INTERLEAVED = "a=interleaved b=interleaved"


@table
def band_lengths(run: Run) -> Table:
    lengths = [16, 64, 256, 1024]
    yield ["Length", *(f"{n:,}" for n in lengths)]
    for label, problem, peers in (
        ("Tridiagonal, strided, f64", "gtsv f64", []),
        ("Tridiagonal, strided, f32", "gtsv f32", []),
        ("Tridiagonal, interleaved, f64", f"gtsv f64 {INTERLEAVED}", ["cusparse"]),
        ("Tridiagonal, interleaved, f32", f"gtsv f32 {INTERLEAVED}", ["cusparse"]),
        ("Pentadiagonal, interleaved, f64", f"gbsv f64 kl=2 ku=2 {INTERLEAVED}", ["cusparse"]),
    ):
        cells = ((share([row]), gain([row], peers)) for row in rows(run, problem, lengths))
        yield [label, *(", ".join(filter(None, cell)) for cell in cells)]


@table
def band_others(run: Run) -> Table:
    yield ["In f64", "n", "ns a system", "Share"]
    for label, problem, orders in (
        ("Tridiagonal, strided", "gtsv f64", [100, 1000, 65536]),
        ("Periodic, strided", "gtsv f64 periodic", [256]),
        ("Tridiagonal, shared matrix, interleaved", "gtsv f64 a=shared b=interleaved", [256]),
        ("`Gttrs`, shared factors", "gttrs f64 a=shared", [256]),
        ("kl = ku = 4", "gbsv f64 kl=4 ku=4", [64, 256]),
        ("kl = ku = 8", "gbsv f64 kl=8 ku=8", [64, 256]),
        ("kl = ku = 16", "gbsv f64 kl=16 ku=16", [256]),
        ("32 blocks, interleaved", f"btsv f64 count=32 {INTERLEAVED}", [2, 3, 5]),
        ("32 blocks, strided", "btsv f64 count=32", [5, 16]),
    ):
        timed = rows(run, problem, orders)
        yield [label, listed(orders), listed(nanoseconds(row.time()) for row in timed), share(timed)]
