"""kernel_tuner.kernelbuilder's PythonKernel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._arrays import cuda_ordinal, is_array
from ._running import Runner
from ._translate import describe, in_memory_order, refuse


class PythonKernel:
    """One configuration of a kernel, as a function that gives its NumPy outputs in a list."""

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Any,
        problem_size: Any,
        arguments: Sequence[Any],
        params: Mapping[str, Any] | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        device: int | str = 0,
        platform: int = 0,
        block_size_names: Sequence[str] | None = None,
        grid_div_x: Any = None,
        grid_div_y: Any = None,
        grid_div_z: Any = None,
        verbose: bool = True,
        lang: str | None = None,
        results_file: str | None = None,
    ) -> None:
        refuse(results_file=results_file)
        self.params = dict(params or {})
        self.inputs = inputs or [True] * len(arguments)
        self.outputs = outputs or [True] * len(arguments)
        only = {name: [value] for name, value in self.params.items()}
        found = describe(kernel_name, kernel_string, problem_size, arguments, only, locals())
        self._runner = Runner(*found, arguments)
        self._runner.choose(self.params)

    def run_kernel(self, args: Sequence[Any]) -> list[Any]:
        for index, (value, is_input) in enumerate(zip(args, self.inputs, strict=True)):
            if cuda_ordinal(value) is not None:
                self._runner.share(index, value)
            elif is_input:
                self._runner.write(index, in_memory_order(value) if is_array(value) else value)
        self._runner.launch()
        return [
            self._runner.read(index, value)
            for index, value in enumerate(args)
            if self.outputs[index] and isinstance(value, np.ndarray)
        ]

    def __call__(self, *args: Any) -> list[Any]:
        return self.run_kernel(args)
