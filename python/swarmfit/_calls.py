"""Calls a user's function in this process, and turns what it gives into replies for the solver."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._core import InputError
from ._keys import Floats, array_of

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]
# The call's number, its seconds, and a cost, or a cost with outputs, or a Failure. Without a
# number, it has an array with a cost for each call.
Replies = list[tuple[int | None, float, Any]]
# From the values of a call, or of a row of calls, to what the function takes.
Decode = Callable[[Floats], Any]

# A quick function makes many calls before the history hears of them, which saves its overhead.
_SECONDS_UNTIL_REPLYING = 0.005


class Failure(NamedTuple):
    message: str
    is_lost: bool  # with its worker
    error: BaseException | None


def _as_cost(value: Any) -> float:
    try:
        return float(array_of(value, "").item()) if hasattr(value, "ndim") else float(value)
    except (TypeError, ValueError):
        raise InputError(f"a cost must be one real number, and not {value!r:.80}") from None


def as_costs(values: Any, count: int | None = None) -> Floats:
    if isinstance(values, list):
        costs = np.array([v if isinstance(v, float) else _as_cost(v) for v in values])
    else:
        costs = array_of(values, "costs").astype(float)
    if count is not None and costs.size != count:
        raise InputError(
            f"the function gave costs of shape {np.shape(values)} for {count} points; "
            "expected one number for each point"
        )
    return costs.ravel()


def _as_outputs(given: Mapping[Any, Any]) -> dict[str, float | list[float]]:
    """Whatever is no number, such as a trained model, is passed over."""
    outputs: dict[str, float | list[float]] = {}
    for name, value in given.items():
        try:
            array = array_of(value, "")
        except InputError:
            continue
        if array.dtype.kind in "fiub":
            numbers = array.astype(float).ravel().tolist()
            outputs[str(name)] = numbers if np.ndim(value) > 0 else numbers[0]
    if not outputs:
        raise InputError(f"no output is a number in {given!r:.80}")
    return outputs


def _as_answer(value: Any) -> Any:
    if isinstance(value, float):
        return float(value)
    return (math.nan, _as_outputs(value)) if isinstance(value, Mapping) else _as_cost(value)


def failure_of(error: BaseException) -> Failure:
    text = " ".join(str(error).split())[:1000].encode(errors="replace").decode()
    return Failure(f"{type(error).__name__}: {text}".removesuffix(": "), False, error)


class Attempt(NamedTuple):
    """A function with its further arguments and SciPy's constraints. It pickles if they do."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    constraints: Mapping[str, Callable[[Floats], Any]]

    def __call__(self, argument: Any) -> tuple[float, Any]:
        """The seconds and the answer."""
        start = time.perf_counter()
        try:
            if self.constraints:
                # The function may change its point.
                answer = _as_answer(self.function(argument.copy(), *self.args))
                answer = self.with_constraints(answer, argument)
            else:
                answer = _as_answer(self.function(argument, *self.args))
        except Exception as error:
            answer = failure_of(error)
        return time.perf_counter() - start, answer

    def with_constraints(self, answer: Any, x: Floats) -> Any:
        values = {name: np.ravel(of(x.copy())) for name, of in self.constraints.items()}
        if isinstance(answer, float):
            # NaN would ask the solver to find the cost among the outputs.
            return (math.inf if math.isnan(answer) else answer), _as_outputs(values)
        (first, *others) = answer[1].values()
        cost = first if isinstance(first, float) and not others else math.nan
        return cost, answer[1] | _as_outputs(values)


class Caller:
    """Calls the function for one point after the other. See `Caller` in swarmfit/calls.hpp."""

    def __init__(self, attempt: Attempt, decode: Decode, raises: bool) -> None:
        self.attempt = attempt
        self.decode = decode
        self.raises = raises

    def __call__(self, numbers: list[int], rows: Floats, seconds: float, replies: Replies) -> None:
        spent = 0.0
        for number, row in zip(numbers, rows, strict=True):
            took, answer = self.attempt(self.decode(row))
            replies.append((number, took, answer))
            spent += took
            if type(answer) is Failure or spent > _SECONDS_UNTIL_REPLYING:
                break
        self.raise_failure(replies[-1:])

    def raise_failure(self, replies: Replies) -> None:
        for _, _, answer in replies if self.raises else ():
            if type(answer) is Failure and answer.error is not None:
                raise answer.error

    def close(self) -> None:
        pass


class VectorizedCaller(Caller):
    def __call__(self, numbers: list[int], rows: Floats, seconds: float, replies: Replies) -> None:
        if not numbers:
            return
        start = time.perf_counter()
        try:
            answers = self._answers(rows)
        except Exception as error:
            answers = [failure_of(error)] * len(numbers)
        took = (time.perf_counter() - start) / len(numbers)
        if isinstance(answers, np.ndarray):
            replies.append((None, took, answers))
        else:
            replies.extend(zip(numbers, [took] * len(numbers), answers, strict=True))
            self.raise_failure(replies[:1])

    def _answers(self, rows: Floats) -> Any:
        attempt = self.attempt
        given = attempt.function(
            self.decode(rows.copy() if attempt.constraints else rows), *attempt.args
        )
        if not isinstance(given, Mapping):
            answers: Any = as_costs(given, len(rows))
        elif any(np.shape(column)[:1] != (len(rows),) for column in given.values()):
            raise InputError("vectorized: each output needs a value for each point")
        else:
            points = zip(*given.values(), strict=True)
            answers = [_as_answer(dict(zip(given, point, strict=True))) for point in points]
        if attempt.constraints:
            return list(map(attempt.with_constraints, answers, rows))
        return answers


class MappedCaller(Caller):
    """Leaves a whole batch to a map of the user's, such as a pool's."""

    def __init__(self, attempt: Attempt, decode: Decode, raises: bool, spread: Map) -> None:
        super().__init__(attempt, decode, raises)
        self._spread = spread

    def __call__(self, numbers: list[int], rows: Floats, seconds: float, replies: Replies) -> None:
        if not numbers:
            return
        # Dask would take a tuple for a task of its own.
        attempt = partial(Attempt.__call__, self.attempt)
        results = self._spread(attempt, [self.decode(row) for row in rows])
        for number, result in zip(numbers, results, strict=True):
            # Dask's map gives futures.
            took, answer = result.result() if hasattr(result, "result") else result
            replies.append((number, took, answer))
        self.raise_failure(replies)
