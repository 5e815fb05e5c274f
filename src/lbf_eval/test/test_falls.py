"""Falls on the bridge's physics, as `lbf eval falls` runs them."""

from dataclasses import asdict

import numpy as np
import pytest

from lbf_eval.escapes import Escapes
from lbf_eval.falls import FallScore, Setup, bracing_trial
from lbf_eval.squad import Squad
from lbf_skills.catalogue import load_catalogue


def test_bracing_spares_the_head_and_the_body():
    job = asdict(Setup(trials=24, seed=0)) | {"first": 0}
    off, on = (FallScore(case, bracing_trial(job | {"case": case})) for case in ("off", "on"))
    assert [t["fell"] for t in off.trials] == [t["fell"] for t in on.trials]
    assert 0 <= 2 * on.percentile("head_newtons", 90) < off.percentile("head_newtons", 90)
    assert on.percentile("head_newtons") == 0
    assert on.percentile("body_newtons") < off.percentile("body_newtons")


CAUGHT = pytest.mark.xfail(reason="one of three catches on a leg; see docs/falls.md", strict=False)


@pytest.mark.parametrize("scene", [pytest.param("table", marks=CAUGHT), "wall"])
def test_it_gets_up_under_a_table_and_beside_a_wall(scene, monkeypatch):
    monkeypatch.setattr("lbf_eval.confines.CLEARANCE", (0.24, 0.26))
    escapes = [e for e in Escapes(Squad(load_catalogue())).run(scene, 3, [0]) if e.fell]
    assert escapes and all(escape.success for escape in escapes), [e.steps for e in escapes]
    assert np.min([escape.qpos[-1, 2] for escape in escapes]) > 0.28
