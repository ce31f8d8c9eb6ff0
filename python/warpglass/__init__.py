"""Warpglass's simulations: load a scene, set its parameters, step, and read the results as arrays."""

from ._core import (
    InputError,
    LiveArray,
    Run,
    RunError,
    Scene,
    __version__,
    examples,
    gpu,
    limit_threads,
    load,
    loads,
)

__all__ = [
    "InputError",
    "LiveArray",
    "Run",
    "RunError",
    "Scene",
    "__version__",
    "examples",
    "gpu",
    "limit_threads",
    "load",
    "loads",
]
