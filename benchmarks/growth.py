"""Times each ability of abilities.py at two sizes, ten times apart: see docs/internals/performance.md.

Usage: python -m benchmarks.growth [NAME ...]. A name is a shape of data, or the start of abilities' names. Exits 1 if
an ability grows more than it declares.
"""

import gc
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.abilities import ABILITIES, CONSTANT, LINEAR
from benchmarks.scenes import SMALL, Scene, cpu_seconds

_FACTOR = 10
_LIMITS = {CONSTANT: 3, LINEAR: 2 * _FACTOR}
_FLOOR = 0.02
"""A shorter time counts as this many seconds, since a worker's time is known only to a hundredth."""


class Timing(NamedTuple):
    name: str
    shape: str
    small: float
    large: float

    @property
    def declared(self) -> str:
        return ABILITIES[self.name][0][self.shape]

    @property
    def grows_too_much(self) -> bool:
        return self.large > _LIMITS[self.declared] * max(self.small, _FLOOR)

    def __str__(self) -> str:
        verdict = f"  GROWS MORE THAN {self.declared.upper()}" * self.grows_too_much
        return f"{self.name:<34} {self.shape:<10} {self.declared:<9} {self.small:6.2f} s {self.large:6.2f} s{verdict}"


@contextmanager
def scene_of(shape: str, size: int) -> Iterator[Scene]:
    with tempfile.TemporaryDirectory() as folder, closing(Scene(shape, size, Path(folder))) as scene:
        yield scene


def seconds_of(name: str, scene: Scene) -> float:
    start = cpu_seconds() - scene.preparing
    repr(ABILITIES[name][1](scene))
    return max(0, cpu_seconds() - scene.preparing - start)


def timings(names: list[str], shape: str) -> Iterator[Timing]:
    """The abilities share a scene of each size, as the cells of a notebook share a run."""
    with scene_of(shape, SMALL[shape]) as small, scene_of(shape, SMALL[shape] * _FACTOR) as large:
        for name in names:
            yield Timing(name, shape, seconds_of(name, small), seconds_of(name, large))


def confirmed(timing: Timing) -> Timing:
    """A failure is timed again on new scenes, where it finds nothing cached and no garbage of the others."""
    if not timing.grows_too_much:
        return timing
    gc.collect()
    (again,) = timings([timing.name], timing.shape)
    return again


def main(words: list[str]) -> bool:
    shapes, starts = [each for each in words if each in SMALL], tuple(each for each in words if each not in SMALL)
    if unknown := [start for start in starts if not any(name.startswith(start) for name in ABILITIES)]:
        sys.exit(f"No ability's name starts with {unknown[0]}: see benchmarks/abilities.py.")
    names = [name for name in ABILITIES if name.startswith(starts or "")]
    # A first call imports modules, which would hide growth in the smaller time.
    with scene_of("flows", 1) as scene:
        for name in names:
            seconds_of(name, scene)
    gc.freeze()
    failed = []
    for shape in shapes or SMALL:
        for timing in map(confirmed, timings([name for name in names if shape in ABILITIES[name][0]], shape)):
            print(timing, flush=True)
            failed += [timing] * timing.grows_too_much
    print(f"\nGrowing more than declared: {len(failed)}", *failed, sep="\n")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
