"""tune_kernel and run_kernel."""

import dataclasses
import inspect
import math
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, cast

import numpy as np

from .._arrays import is_array, to_host
from .._devices import Device
from .._library import InputError, NoResultError, PathLike, log, open_db
from .._problem import INPUT_OUTPUT, Description, build
from .._space import create_space, valid_count
from .._tuning import Result, Settings, Trial, run_tuner
from . import strategies, util
from ._comparing import Comparison
from ._running import Runner
from ._translate import describe, in_memory_order, refuse
from .file_utils import Cache

_DEFAULT_ATOL = 1e-6
_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-10}  # Hone's own, by the bytes of a number
_RATES = ("GFLOP/s", "TFLOP/s", "GB/s", "TB/s")
_ERRORS = {"compile": util.CompilationFailedConfig, "wrong": util.ValidationFailed}


def _settings(strategy: Any, given: Mapping[str, Any] | None, described: Description) -> Settings:
    strategy = strategy or "brute_force"
    refuse(**{f"strategy {strategy!r}": strategy not in strategies.NAMES})
    own = {"brute_force": "exhaustive", "random_sample": "random"}.get(strategy, "model")
    settings, options = Settings(strategy=own), dict(given or {})
    if strategy == "random_sample":
        count = valid_count(create_space(described.params, described.conditions[:-1]))
        settings["budget"] = math.ceil(options.pop("fraction", 0.1) * count)
    if "max_fevals" in options:
        settings["budget"] = int(options.pop("max_fevals"))
    if "time_limit" in options:
        settings["time"] = options.pop("time_limit")
    if options:
        log.warning("Hone's search has no use for the strategy_options %s", ", ".join(options))
    return settings


def _with_answers(
    described: Description, arguments: Sequence[Any], answer: Sequence[Any], atol: float
) -> Description:
    listed = list(described.arguments)
    for index, expected in enumerate(answer):
        if expected is None or listed[index].usage is None:
            continue
        dtype = listed[index].data.dtype
        expected = in_memory_order(expected, arguments[index]).astype(dtype, copy=False)
        tolerance = None
        if atol > _DEFAULT_ATOL and dtype.kind in "fc":
            magnitudes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
            typical = float(np.median(magnitudes)) if magnitudes.size else 1
            tolerance = max(_TOLERANCES[np.finfo(dtype).bits // 8], atol / typical)
        listed[index] = dataclasses.replace(
            listed[index], usage=INPUT_OUTPUT, expected=expected, tolerance=tolerance
        )
    return dataclasses.replace(described, arguments=listed)


def _all_close(answer: Sequence[Any], outputs: Sequence[Any], atol: float) -> bool:
    pairs = ((a, b) for a, b in zip(answer, outputs, strict=True) if b is not None)
    return all(np.allclose(to_host(a).ravel(), to_host(b).ravel(), atol=atol) for a, b in pairs)


def _verified(
    trials: list[Trial], runner: Runner, arguments: Sequence[Any], options: Mapping[str, Any]
) -> list[Trial]:
    """Runs again, here, each candidate that ran in a worker, to show `verify` its outputs."""
    answer, verify = options["answer"], options["verify"] or _all_close
    tolerance = {"atol": options["atol"]} if "atol" in inspect.signature(verify).parameters else {}
    wanted = [
        index
        for index, value in enumerate(arguments)
        if is_array(value) and (not answer or answer[index] is not None)
    ]

    def checked(trial: Trial) -> Trial:
        runner.choose(trial.params)
        if np.all(verify(answer, runner.outputs(arguments, wanted), **tolerance)):
            return trial
        return Trial(trial.params, "wrong", None, log="its outputs do not pass verification")

    return [checked(trial) if trial.status == "ok" else trial for trial in trials]


def _search(
    described: Description, device: Device, arguments: Sequence[Any], options: Mapping[str, Any]
) -> Result:
    answer = options["answer"]
    found: list[Result] = []
    settings = _settings(options["strategy"], options["strategy_options"], described)
    settings["seed"] = options["seed"] or 0
    if options["quiet"]:
        settings["progress"] = False

    def run(problem: Description, check: bool, **other: Any) -> Result:
        settings["check"] = check
        what = (problem.name, build(problem), problem.params, device, open_db(None))
        return run_tuner(*what, cast(Settings, settings | other), found.append)

    if answer and len(answer) != len(arguments):
        raise InputError(f"answer has {len(answer)} entries, for {len(arguments)} arguments")
    has_answer = any(expected is not None for expected in answer or ())
    if not has_answer and not options["verify"]:
        return Comparison(described, device, run, found).tune()
    if not options["verify"]:
        try:
            return run(_with_answers(described, arguments, answer, options["atol"]), True)
        except NoResultError:
            # The kernel writes an array that has no answer, which workers take for a fault.
            if not any("ReadOnly" in trial.log for result in found for trial in result.trials):
                raise
    result = run(described, False)
    trials = _verified(result.trials, Runner(described, device), arguments, options)
    if not any(trial.status == "ok" for trial in trials):
        raise NoResultError(f"{described.name}: no candidate's outputs pass verification")
    passed = any(trial.status == "ok" and trial.params == result.best for trial in trials)
    return dataclasses.replace(result, trials=trials, best=result.best if passed else None)


def _row(trial: Trial, metrics: Mapping[str, Any]) -> dict[str, Any]:
    row = trial.params | {
        "time": trial.time_ms or math.inf,
        "times": [trial.time_ms] if trial.time_ms else [],
        "compile_time": trial.compile_ms,
        "benchmark_time": (trial.time_ms or 0) * trial.samples,
        "verification_time": 0,
        "strategy_time": 0,
        "framework_time": 0,
        "timestamp": str(datetime.now(timezone.utc)),
    }
    if trial.status != "ok":
        return row | {"__error__": _ERRORS.get(trial.status, util.RuntimeFailedConfig)()}
    for name, metric in metrics.items():
        row[name] = metric(row) if callable(metric) else eval(metric, {"math": math}, dict(row))
    return row


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: float = _DEFAULT_ATOL,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: Any = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: Any = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: PathLike | None = None,
    metrics: Mapping[str, Any] | None = None,
    simulation_mode: bool | None = None,
    parallel: bool | int | None = None,
    observers: Any = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: Any = None,
    seed: int | None = None,
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Kernel Tuner's: a dictionary for each configuration tried, and one on the environment."""
    options, started = dict(locals()), time.perf_counter()
    refuse(simulation_mode=simulation_mode, observers=observers, objectives=objectives)
    objective, metrics = objective or "time", metrics or {}
    refuse(**{f"objective {objective!r}": objective != "time" and objective not in metrics})
    if objective not in ("time", *_RATES):
        refuse(
            **{f"strategy with the objective {objective}": strategy not in (None, "brute_force")}
        )
        if objective_higher_is_better is None:
            raise InputError(f"the objective {objective} needs objective_higher_is_better")
    higher = (
        objective in _RATES if objective_higher_is_better is None else objective_higher_is_better
    )

    described, chosen = describe(
        kernel_name, kernel_source, problem_size, arguments, tune_params, options
    )
    described.conditions.append(f"{' * '.join(described.local_size)} <= DeviceGroupSize")
    header = {
        "device_name": chosen.name,
        "kernel_name": kernel_name,
        "problem_size": None if callable(problem_size) else problem_size,
        "tune_params_keys": list(tune_params),
        "tune_params": described.params.values,
        "objective": objective,
    }
    cache_file = Cache(cache, header) if cache else None
    result = _search(described, chosen, arguments, options)
    rows = [_row(trial, metrics) for trial in result.trials]
    if cache_file:
        cache_file.add(rows)

    best = util.get_best_config(rows, objective, higher)
    if objective == "time" and not higher and result.best is not None:
        best = rows[[trial.params for trial in result.trials].index(result.best)]
    if not quiet:
        shown, units = [*tune_params, "time", *metrics], {"time": "ms"}
        print(f"Using: {chosen.name}")
        for trial, row in zip(result.trials, rows, strict=True):
            if trial.status == "ok":
                print(util.get_config_string(row, shown, units))
            elif verbose or trial.status == "wrong":
                cause = trial.log.strip().partition("\n")[0]
                print(f"{util.get_config_string(trial.params)}: {trial.status}: {cause}")
        print(f"The best by {objective}:\n{util.get_config_string(best, shown, units)}")
    return rows, {
        "device_name": chosen.name,
        "driver_version": chosen.driver,
        "compiler_options": list(compiler_options or ()),
        "best_config": best,
        "total_compile_time": sum(row["compile_time"] for row in rows),
        "total_benchmark_time": sum(row["benchmark_time"] for row in rows),
        "total_time": 1000 * (time.perf_counter() - started),
    }


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: Any = None,
) -> list[Any]:
    """Kernel Tuner's: copies of the arguments as one launch, in this process, leaves them."""
    only = {name: [value] for name, value in params.items()}
    runner = Runner(*describe(kernel_name, kernel_source, problem_size, arguments, only, locals()))
    runner.choose(params)
    runner.launch()
    return [
        runner.read(i, value) if is_array(value) else value for i, value in enumerate(arguments)
    ]
