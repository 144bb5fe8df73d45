"""Judging what only a real GPU could report."""

import json

import pytest

from cntk_env.check import training
from cntk_env.gpu.driver import Card
from cntk_env.gpu.verdict import Verdict
from cntk_env.system.process import Outcome

GOOD = {"device": "gpu", "error_rate": 0.07, "seconds": 1, "differences": {"pooling": 1e-6}}


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({}, "ok", "trained on the GPU, Tesla K80"),
        ({"device": "cpu"}, "fail", "but ran on the CPU"),
        ({"error_rate": 0.5}, "fail", "did not learn"),
        ({"error_rate": float("nan")}, "fail", "did not learn"),
        ({"differences": {"convolution": 0.1}}, "fail", "convolution"),
        (
            {"differences": {"pooling": float("nan")}},
            "fail",
            "pooling on the GPU, Tesla K80 are NaN",
        ),
        ({"differences": {"half": 0.01}, "allowed": {"half": 0.03}}, "ok", "trained"),
        ({"errors": {"GRU": "cuDNN failure 8"}}, "fail", "GRU on the GPU, Tesla K80 failed: cuDNN"),
        ({"left_out": ["GRU", "LSTM"]}, "ok", "--thorough` compares 2 more"),
    ],
)
def test_a_gpus_report(change, status, words):
    outcome = Outcome(0, "a library's chatter\n" + json.dumps(GOOD | change), "", 1)
    result = training.judge(outcome, Verdict("native", "", card=Card(0, "Tesla K80", "3.7", 1)))
    assert result.status == status
    assert words in result.message
    assert json.loads(json.dumps(result.as_json(), allow_nan=False))["schema"] == 1
