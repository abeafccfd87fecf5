import numpy as np
import pytest

from evalcore.stats.harshness import Fit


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
