import numpy as np
import pytest

from evalcore.stats.harshness import Fit, mixes_differ


def test_the_fit_and_its_doubt_agree_with_a_dense_regression():
    rng = np.random.default_rng(0)
    segment, model = np.divmod(np.arange(180), 3)
    evaluator = np.where(rng.random(180) < 0.7, model, rng.integers(4, size=180))
    words = rng.integers(5, 30, 180).astype(float)
    rate = model + 3.0 * evaluator + rng.normal(size=60)[segment] + rng.normal(size=180)
    found = Fit(rate * words, words, segment, model, evaluator)

    design = np.hstack([np.eye(3)[model], np.eye(4)[evaluator], np.eye(60)[segment]])
    linear = np.linalg.pinv(design * np.sqrt(words)[:, None]) * np.sqrt(words)
    contrast, residuals = linear[1] - linear[0], rate - design @ linear @ rate
    clustered = np.sqrt((np.bincount(segment, contrast * residuals) ** 2).sum() * 120 / 115)
    influence = found.influence(segment)
    assert found.scores[1] - found.scores[0] == pytest.approx(contrast @ rate, rel=1e-4)
    assert np.linalg.norm(influence[:, 1] - influence[:, 0]) == pytest.approx(clustered, rel=1e-4)
    assert found.separable.all()


def test_a_balanced_design_keeps_its_plain_means():
    segment, model, evaluator = np.indices((10, 2, 3)).reshape(3, -1)
    values = np.random.default_rng(1).normal(size=60)
    found = Fit(values, np.ones(60), segment, model, evaluator)
    assert found.scores + 10 * found.influence(segment) == pytest.approx(values.reshape(10, 2, 3).mean(axis=2), abs=0.1)
    assert found.scores == pytest.approx(np.bincount(model, values) / 30, abs=1e-6)


def shared_round(rng, first_evaluator, second_evaluator):
    """400 segments, of which the two models give the same text in 300. Elsewhere the second is better by 2."""
    segment, model = np.divmod(np.arange(800), 2)
    answer = np.unique(np.where(segment < 300, 2 * segment, np.arange(800)), return_inverse=True)[1]
    evaluator = np.where((model == 0) | (segment < 300), first_evaluator[segment], second_evaluator[segment])
    values = (
        2.0 * model * (segment >= 300) + 3 * evaluator + rng.normal(size=400)[segment] + rng.normal(size=500)[answer]
    )
    return Fit(values, np.ones(800), segment, model, evaluator, answer), segment


def test_a_shared_judgment_does_not_tie_two_teams_together():
    fit, _ = shared_round(np.random.default_rng(0), np.zeros(400, int), np.ones(400, int))
    assert not fit.separable[0, 1]
    counts = np.array([[400, 0], [385, 15.0]])
    assert mixes_differ(counts, np.array([[400, 385], [385, 400]]))[0, 1] and not mixes_differ(counts)[0, 1]


def test_with_shared_judgments_the_gap_and_its_doubt_are_right():
    rng, gaps, errors = np.random.default_rng(1), [], []
    for _ in range(60):
        fit, segment = shared_round(rng, (rng.random(400) < 0.2) * 1, (rng.random(400) < 0.8) * 1)
        influence = fit.influence(segment)
        assert influence.sum(axis=0) == pytest.approx(0, abs=1e-4)
        gaps.append(fit.scores[1] - fit.scores[0])
        errors.append(np.linalg.norm(influence[:, 1] - influence[:, 0]))
    assert np.mean(gaps) == pytest.approx(0.5, abs=0.03)
    assert 0.9 * np.std(gaps) < np.mean(errors) < 2 * np.std(gaps)  # which also allows for the share that changed
