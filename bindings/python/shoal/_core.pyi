from collections.abc import Sequence

version: str
xla_cpu: object
xla_cuda: object

class Engine:
    def __init__(self, place: int, /) -> None: ...

class Group:
    def __init__(self, place: int, /) -> None: ...

class Launch:
    def __init__(
        self,
        engine: Engine,
        group: Group | None,
        problem: str,
        operands: Sequence[tuple[str, int | None]],
        alpha: float | None,
        /,
    ) -> None: ...
    def run(self, batch: int, addresses: Sequence[int], stream: int, failures: int, /) -> None: ...
