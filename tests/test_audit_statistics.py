"""κ's interval, and methods compared over seeds, against hand-worked values and simulated truth."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from rirl.agents.remote.casting import player_named
from rirl.agents.robustness import metrics
from rirl.agents.robustness.aggregates import aggregates, method_of
from rirl.agents.robustness.calibration import calibrated
from rirl.agents.robustness.cells import KAPPAS, sections_named
from rirl.human.exports.paper import latex_table


def seeds_with(*drops, starts=4):
    """Scores in which each seed has exactly these drops."""
    return np.array([[[1, 0, *(1 - np.atleast_1d(x))]] * starts for x in drops]).transpose(0, 2, 1)


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(metrics, "RESAMPLES", 300)


def test_the_interquartile_mean_and_the_worst_case_worked_by_hand():
    pong, qbert = seeds_with((0, 0.5), (0.1, 0.4), (0.2, 0), (9, 0)), seeds_with(*[(0.3, 0.1)] * 4)
    found = aggregates({"a": {"pong": pong, "qbert": qbert}}, ["x", "y"])
    # The middle four of eight: of (0.2, 0.3 four times, 0.4, 0.5, 9), and likewise for x and y.
    expected = {"worst case": 1.3 / 4, "x": 1.1 / 4, "y": 0.1}
    assert {each.attack: each.value for each in found} == pytest.approx(expected)


def test_seeds_are_drawn_within_their_game():
    runs = {"a": {"pong": seeds_with(0, 0), "qbert": seeds_with(1, 1)}}
    assert {(x.low, x.value, x.high) for x in aggregates(runs, ["x"])} == {(0.5, 0.5, 0.5)}
    runs = {"a": {"pong": seeds_with(0, 1), "qbert": seeds_with(0, 1)}}
    assert {(x.low, x.value, x.high) for x in aggregates(runs, ["x"])} == {(0, 0.5, 1)}


def test_a_difference_is_paired_by_start_and_only_between_the_same_games():
    one = seeds_with(0, starts=200)
    one[0, 2] = np.random.default_rng(0).normal(0.5, 0.3, 200)
    runs = {"a": {"pong": one}, "b": {"pong": one - [[0], [0], [0.1]]}, "c": {"qbert": one}}
    found = {(x.method, x.minus): x for x in aggregates(runs, ["x"])}
    assert found.keys() == {("a", ""), ("b", ""), ("c", ""), ("b", "a")}
    assert (found["b", "a"].low, found["b", "a"].high) == pytest.approx((0.1, 0.1))
    width = found["a", ""].high - found["a", ""].low
    assert width == pytest.approx(2 * 1.96 * stats.sem(one[0, 2]), rel=0.15)


def test_kappas_interval_holds_the_truth_and_narrows_with_games():
    rng, means = np.random.default_rng(0), np.array([100, 0, *(100 - 4 * np.array(KAPPAS))])

    def drawn(games):
        return calibrated([rng.normal(means[:, None], 5, (len(means), games))])

    few, many = [drawn(20) for _ in range(30)], drawn(1000)
    assert sum(x.interval[0] <= 1.25 <= x.interval[1] for x in few) >= 25
    assert sum(x.precise for x in few) < 15
    assert many.precise
    assert many.value == pytest.approx(1.25, abs=0.15)


def test_an_interval_that_the_largest_noise_cuts_off_says_so():
    scores = np.full((2 + len(KAPPAS), 4), 100)
    scores[1], scores[-1] = 0, (100, 100, 90, 84)
    kappa = calibrated([scores])
    assert (str(kappa).endswith(" to over 8)"), kappa.precise) == (True, False)
    scores[-1] = 100
    assert (str(calibrated([scores])), calibrated([scores]).precise) == ("8 (over 8)", True)


def test_seeds_and_games_of_one_method_share_its_name():
    player = player_named("pong-iq")
    names = ["pong-iq", "pong-iq-0", "iq-0", "iq-7"]
    assert [method_of(replace(player, name=x)) for x in names] == ["iq", "iq", "iq", "iq-7"]


def test_parts_are_chosen_by_name():
    assert sections_named(["Paper, pgd", "pgd"]) == ("pgd", "directions", "actions")
    assert (sections_named(["none"]), len(sections_named([]))) == ((), 5)


def test_text_stays_text_in_latex():
    lines = latex_table([["κ", "a_b"], [r"[\input{x}] 5% & $", "-0.1 (-2 to a-1)"]]).splitlines()
    assert lines[2] == r"$\kappa$ & a\_b \\"
    assert lines[4] == r"{[}\textbackslash{}input\{x\}{]} 5\% \& \$ & $-$0.1 ($-$2 to a-1) \\"
