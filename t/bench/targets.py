"""Compares brio's figures with fio's, round by round, and judges them against a target."""

import math
from dataclasses import dataclass
from statistics import median
from typing import Protocol

from measure import Metric


@dataclass(frozen=True)
class Comparison:
    brio: list[float]
    best_fio: int  # which fio has the better median
    ratios: list[float]  # against that fio in the same round; above 1, brio did better


def compare(metric: Metric, brio: list[float], fios: list[list[float]]) -> Comparison:
    sign = 1 if metric.higher_is_better else -1
    best = max(range(len(fios)), key=lambda index: sign * median(fios[index]))
    return Comparison(brio, best, [ours / its if sign > 0 else its / ours if ours else math.inf
                                   for ours, its in zip(brio, fios[best])])


class Target(Protocol):
    def judge(self, comparison: Comparison) -> str:
        """States the target and whether it is met."""


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


@dataclass(frozen=True)
class Ratio:
    at_least: float

    def judge(self, comparison: Comparison) -> str:
        return f"{self.at_least:.3g}x: {verdict(median(comparison.ratios) >= self.at_least)}"


@dataclass(frozen=True)
class Below:
    limit: float  # in the metric's unit

    def judge(self, comparison: Comparison) -> str:
        return f"under {self.limit:g}: {verdict(median(comparison.brio) < self.limit)}"


class NoTarget:
    def judge(self, comparison: Comparison) -> str:
        return "none"


class NoWorse:
    """Missed if brio loses more rounds than chance explains, by a one-sided sign test."""

    SIGNIFICANCE = 0.05

    def judge(self, comparison: Comparison) -> str:
        rounds = len(comparison.ratios)
        if 0.5 ** rounds > self.SIGNIFICANCE:
            return "no worse: too few rounds to tell"
        lost = sum(ratio < 1 for ratio in comparison.ratios)
        chance = sum(math.comb(rounds, k) for k in range(lost, rounds + 1)) * 0.5 ** rounds
        return f"no worse: {verdict(chance > self.SIGNIFICANCE)}, lost {lost} of {rounds}"
