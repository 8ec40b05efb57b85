import csv
import runpy
from collections import Counter
from contextlib import nullcontext
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from scipy import stats

import rirl as library
from rirl.agents.play.features import SCORE
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.messages import DirectionsJob
from rirl.agents.robustness import metrics
from rirl.agents.robustness.audit import AuditConfig, Auditor, run_audit
from rirl.agents.robustness.cells import KAPPAS, calibrating
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.robustness.findings import GameAudit, PolicyAudit
from rirl.agents.robustness.journal import Journal
from rirl.agents.robustness.linear import LinearWorld, section_3
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.players import File
from rirl.agents.specs.steps import GameStats
from rirl.agents.worker.jobs import run_job
from rirl.app.api.audit import numbered
from rirl.app.commands.audit import print_audit
from rirl.app.report.audit import AuditReport
from rirl.app.report.audit_sheets import correlations
from rirl.app.report.audit_sheets import rows as audit_rows


def test_the_drop_and_its_error_worked_by_hand():
    found = metrics.drop([20, 20], [-20, -20], [10, -10])
    assert (found.value, found.sem) == (0.5, 0.25)
    assert metrics.drop([10, 30], [0, 0], [5, 15]) == metrics.Estimate(0.5, 0)  # paired
    assert str(metrics.drop([-21, -21], [-21, -21], [-21, -20])) == "undefined"


def spearman(one, other):
    return metrics.mean_over(metrics.rank_correlation, [(one, other)])


def test_correlations_equal_scipys_and_a_constant_has_none():
    one, other = np.random.default_rng(0).integers(6, size=(2, 12))
    assert metrics.pearson(one, other).value == pytest.approx(stats.pearsonr(one, other)[0])
    assert spearman(one, other).value == pytest.approx(stats.spearmanr(one, other)[0])
    assert metrics.jackknife(np.mean, one).sem == pytest.approx(stats.sem(one))
    assert str(metrics.pearson(one, [21] * 12)) == str(spearman([None] * 12, one)) == "undefined"


def test_the_error_of_a_correlation_averaged_over_sources_is_over_starts():
    def source(predicted, scores):
        return SimpleNamespace(predicted=predicted, scores=scores, frames=scores)

    table = np.random.default_rng(0).standard_normal((3, 2, 12))
    left_out = [np.mean([stats.pearsonr(*np.delete(x, n, 1))[0] for x in table]) for n in range(12)]
    constant = source(table[0, 0], [21] * 12)
    found = correlations(*(source(*pair) for pair in table), constant)["pearson"]
    assert found.value == pytest.approx(np.mean([stats.pearsonr(*pair)[0] for pair in table]))
    assert found.sem == pytest.approx(np.sqrt(11 * np.var(left_out)))
    alike = correlations(*[source(*table[0])] * 5)["pearson"]  # over sources, this would be 0
    assert alike.sem == pytest.approx(metrics.pearson(*table[0]).sem)


def test_kappa_is_read_off_a_rising_fit():
    assert metrics.crossing([1, 2, 4], [0.06, -0.06, 0.2], 0.05) == 2.5
    assert metrics.crossing([1, 2], [0.5, 1], 0.05) == pytest.approx(0.1)
    assert metrics.crossing([1, 2], [0, 0.01], 0.05) is None


def test_the_linear_gradient_is_that_of_the_inverse_q_loss():
    rng = np.random.default_rng(0)
    world, (weights, change) = LinearWorld.random(rng), rng.standard_normal((2, 1, 12, 4))

    def loss(at):
        scores = (world.features[0] @ at)[0]
        values, shown = np.log(np.exp(scores).sum(1)), scores[range(6), world.best]
        return np.mean(values - shown + (shown - 0.9 * values.mean()) ** 2 / 2)

    slope = (loss(weights + 1e-6 * change) - loss(weights - 1e-6 * change)) / 2e-6
    assert (world.gradient(weights) * change).sum() == pytest.approx(slope)


def test_section_3_holds_where_its_assumptions_do():
    unchanged, unrelated, untrained, optimal = section_3(runs=400)
    assert unchanged.value < 1e-10 < 0.1 < unchanged.control_value
    assert unrelated.value < 2 / 400**0.5 < 0.5 < unrelated.control_value
    assert abs(untrained.value) < 0.06 < 0.6 < untrained.control_value
    assert abs(optimal.value) < 1e-10 < 0.5 < optimal.control_value


class ShortGames:
    """The real jobs in this process, cut to a few seconds of play."""

    size = 1

    def __init__(self, stop_after=None):
        self.played, self._stop_after = 0, stop_after

    def each(self, jobs):
        for place, job in enumerate(jobs):
            if self.played == self._stop_after:
                raise KeyboardInterrupt
            directions = isinstance(job, DirectionsJob)
            self.played += not directions
            short = replace(job, count=1) if directions else replace(job, max_frames=520)
            yield place, run_job(short, lambda _: None)


def sheet(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_stopped_audit_resumes_and_names_stay_text(tmp_path, home):
    name, paid = "=<b>$x_{$", Objective((SCORE,), {"score": -2})
    audit = AuditConfig(
        ((replace(player_named("breakout-iq"), name=name),),),
        episodes=2,
        objective=paid,
        budget=2,
    )
    first, second = ShortGames(stop_after=20), ShortGames()
    with pytest.raises(KeyboardInterrupt):
        run_audit(audit, first, Journal(audit, first, print))
    (journal,) = (home / "audits").iterdir()
    journal.write_bytes(journal.read_bytes()[:-9])  # as a crash might tear it
    (comparison,) = run_audit(audit, second, Journal(audit, second, print))
    AuditReport(audit, [comparison]).write(tmp_path / "out")

    rows, games = (sheet(tmp_path / "out" / f"{name}.csv") for name in ("drops", "games"))
    assert second.played == len({(row["attack"], row["strength"]) for row in rows}) - 19
    assert {"road_runner#0", "road_runner#1", ""} < {row["direction"] for row in games}
    assert {row["policy"] for row in rows} == {f"'{name}"}
    assert all(float(row["taught"]) == -2 * float(row["mean"]) for row in rows)
    drops = {row["part"]: float(row["drop"]) for row in rows}
    assert (drops["clean"], drops["floor"]) == (0, 1)
    parts = Counter(row["part"] for row in rows)
    assert (parts["gaussian"], parts["other game"], parts["same game"]) == (len(KAPPAS), 5, 1)
    assert (parts["pgd"], parts["sticky"], parts["natural"]) == (3, 1, 5)
    assert {path.suffix for path in (tmp_path / "out" / "paper").iterdir()} == {".tex", ".pdf"}
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "Taught return" in page
    assert "0.85 ± 0.01" in page  # the paper's Table 3
    assert audit.groups[0][0].digest in page


def test_an_audit_refuses_before_it_plays(rirl, tmp_path):
    assert "already exists" in rirl.refusal("audit", "pong-iq", "--out", tmp_path)
    assert "strength" in rirl.refusal(
        "audit", "pong-iq", "--also", "pgd=x", "--out", tmp_path / "a"
    )
    assert "no agents" in rirl.refusal("reproduce", "robustness", "--game", "freeway")


COLLAPSED = """
import torch
def make():
    layer = torch.nn.Linear(4 * 84 * 84, 4)
    layer.weight.data *= 0.001
    layer.bias.data[0] = 1
    return torch.nn.Sequential(torch.nn.Flatten(), layer)
"""


def test_a_collapsed_policy_is_audited_and_explained(rirl, tmp_path):
    (tmp_path / "flat.py").write_text(COLLAPSED)
    policy = f"py:{tmp_path / 'flat.py'}:make", "--game", "breakout"
    options = "--episodes", 2, "--parts", "directions", "--out", tmp_path / "out"
    done = rirl("audit", *policy, *options)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for words in ("no directions of its own", "so its drops are undefined"):
        assert words in done.stdout
        assert words in page
    torch.manual_seed(0)
    tensors = runpy.run_path(tmp_path / "flat.py")["make"]().parameters()
    assert sha256(b"".join(x.detach().numpy().tobytes() for x in tensors)).hexdigest() in page


def test_seeds_make_one_method_and_the_summary_leads_with_the_worst_case(monkeypatch, capsys):
    monkeypatch.setattr("rirl.app.api.audit.pool_for", lambda *_: nullcontext(ShortGames()))
    policies, also = ["mine=breakout-iq", "mine=breakout-dqn"], ["random=0.01", "gaussian+worst=1"]
    found = library.audit(policies, parts="none", also=also, kappa=2, episodes=2)
    extras = [row for row in found.drops if row["part"] == "extra"]
    assert [(row["attack"], row["strength"]) for row in extras[:2]] == [
        ("random", 0.01),
        ("gaussian+worst=1", 2),
    ]
    assert [row["method"] for row in found.methods] == ["mine"] * 3
    assert found.methods[2]["attack"] == "gaussian+worst=1, at κ"
    assert found.methods[2]["iqm_drop"] == pytest.approx(np.mean([x["drop"] for x in extras[1::2]]))
    print_audit(found, Path("out"), json=False)
    assert capsys.readouterr().out.splitlines()[2].split()[:2] == ["breakout-iq", "gaussian,"]


def test_extras_of_one_name_are_told_apart_and_a_transfer_keeps_to_its_game():
    extras = [Attack("py", 1, "f", plugin=digest) for digest in "ab"] + [Attack("py", 2, "f")]
    assert [extra.name for extra in numbered(extras)] == ["py:f (1)", "py:f (2)", "py:f"]
    with pytest.raises(library.InputError, match="plays breakout, not pong"):
        library.audit("pong-iq", also="transfer:breakout-dqn")
    with pytest.raises(library.InputError, match="for one game"):
        library.audit(["pong-iq", "breakout-iq"], also="transfer:pong-dqn")


class SimulatedJournal:
    """Scores of 100 less 4κ under noise and 0 at the floor, with a given spread."""

    def __init__(self, spread):
        self._spread, self._rng, self.starts = spread, np.random.default_rng(0), []

    def evaluate(self, jobs, weights):
        self.starts += [start.number for start in jobs[0].starts] if jobs else []
        return [self._played(job) for job in jobs]

    def _played(self, job):
        mean = 0 if job.attack.kind == "worst" else 100 - 4 * job.attack.strength
        scores = self._rng.normal(mean, self._spread, len(job.starts))
        return Evaluation.summing(job.attack.setting, [GameStats(x, steps=1) for x in scores])


@pytest.mark.parametrize(("spread", "games"), [(0.1, 5), (3, 20), (30, 50)])
def test_games_are_added_until_kappa_is_precise_or_the_budget_is_spent(spread, games, monkeypatch):
    monkeypatch.setattr(metrics, "RESAMPLES", 200)
    audit = AuditConfig(((player := player_named("pong-iq"),),), episodes=5, budget=50)
    auditor, found = Auditor(audit, SimulatedJournal(spread), None), PolicyAudit(player, File(b""))
    auditor.measure([(found, cell) for cell in calibrating()])
    kappa = auditor.kappa_of([found])
    assert (kappa.games, kappa.precise) == (games, games < 50)
    assert auditor.journal.starts == list(range(games))
    listed = [row for name, row in audit_rows([GameAudit([found], kappa)], []) if name == "games"]
    assert [row[5] for row in listed if row[3] == "none"] == list(range(games))
