"""What scripts use of kernel_tuner.file_utils, and its cache file."""

import dataclasses
import json
import os
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._devices import devices
from .._library import InputError, PathLike, c
from .._params import plain

_INVALIDITIES = {"CompilationFailedConfig": "compile", "ValidationFailed": "correctness"}
_NOT_MEASUREMENTS = (
    "times compile_time verification_time benchmark_time strategy_time framework_time timestamp"
).split()


def _json_path(file: PathLike) -> Path:
    return Path(os.fspath(file).removesuffix(".json") + ".json")


def _write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(json.dumps(content, default=plain), encoding="utf-8")
    draft.replace(path)


def _t4_result(result: Mapping[str, Any], names: Any, objective: str) -> dict[str, Any]:
    error = result.get("__error__")
    measured = [key for key in result if key not in names and key not in _NOT_MEASUREMENTS]
    return {
        "timestamp": result["timestamp"],
        "configuration": {name: result[name] for name in names},
        "times": {"compilation": result["compile_time"], "runtimes": result["times"]},
        "invalidity": _INVALIDITIES.get(error, "runtime") if error else "correct",
        "correctness": int(error != "ValidationFailed"),
        "measurements": [
            {"name": key, "value": result[key], "unit": "ms" if key == "time" else ""}
            for key in ([] if error else measured)
        ],
        "objectives": [objective],
    }


def store_output_file(
    output_filename: PathLike,
    results: Sequence[Mapping[str, Any]],
    tune_params: Mapping[str, Any],
    objective: str = "time",
) -> None:
    """Writes the results as T4."""
    rows = [_t4_result(result, tune_params, objective) for result in results]
    content = {"schema_version": "1.0.0", "metadata": {"timeunit": "milliseconds"}, "results": rows}
    _write(_json_path(output_filename), content)


def store_metadata_file(metadata_filename: PathLike) -> None:
    """Writes T4's description of this machine."""
    found = [dataclasses.asdict(device) for device in devices()]
    environment = {
        "device_query": [{k: v for k, v in device.items() if k != "handle"} for device in found],
        "requirements": [f"hone-tuner=={c.version()}", f"numpy=={np.__version__}"],
    }
    metadata = {"hardware": {"platform": platform.platform()}, "environment": environment}
    _write(_json_path(metadata_filename), {"schema_version": "1.0.0", "metadata": metadata})


class Cache:
    """Kernel Tuner's cache file. Results are added to it, but none is taken from it."""

    def __init__(self, file: PathLike, header: dict[str, Any]) -> None:
        self._path, self._keys = _json_path(file), header["tune_params_keys"]
        self._content = header | {"cache": {}}
        text = self._path.read_text("utf-8-sig").strip() if self._path.exists() else ""
        if not text:
            return
        try:
            # An interrupted run leaves it unclosed.
            stored = json.loads(text.rstrip(",") + "}}" if text[-1] in ",{" else text)
            self._content["cache"] = dict(stored["cache"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._path} is not a cache of Kernel Tuner's: {error}") from None
        for key in ("device_name", "kernel_name", "problem_size", "tune_params_keys"):
            if stored.get(key) != json.loads(json.dumps(header[key], default=plain)):
                raise InputError(f"{self._path} has another {key}: {stored.get(key)}")

    def add(self, results: Sequence[Mapping[str, Any]]) -> None:
        for result in results:
            entry = {**result, "time": result.get("__error__", result["time"])}
            self._content["cache"][",".join(str(result[key]) for key in self._keys)] = entry
        _write(self._path, self._content)
