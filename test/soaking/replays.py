"""The check that what the soak has recorded repeats."""

from support.recordings import replayed


def check_replays(folder):
    steps = worlds = 0
    for file in (files := sorted(folder.glob("*.mcap"))):
        replay = replayed(file)
        assert replay.difference is None, f"{file.name}: {replay.difference}"
        assert replay.is_complete, f"{file.name} was not finished"
        steps += replay.steps
        worlds += replay.worlds
    assert steps, "nothing was recorded"
    return f"replayed bit for bit: {steps} steps of {worlds} models in {len(files)} recordings"
