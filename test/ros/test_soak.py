from soak import soak


def test_a_short_round_breaks_no_rule(tmp_path):
    assert len(soak(600, seed=1, folder=tmp_path)) == 10
