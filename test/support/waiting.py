import time


def wait_until(condition, seconds=20.0, meanwhile=lambda: time.sleep(0.002)):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come true in time"
        meanwhile()
    return result
