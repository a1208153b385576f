"""The file: who can read it, what it never holds, and what is left of it after a mishap."""

import json
import random
import resource
import signal
import struct
import subprocess
import sys
from pathlib import Path

import av
import mujoco
import numpy as np
import pytest
import zstandard
from rosbags.highlevel import AnyReader
from support.models import ZOO, qpos_of
from support.recordings import STEPS_START, forge, messages_of, replayed
from support.waiting import wait_until

from mujoco_ros import AccessError, ConfigError, ModelError, MujocoEnv, RequestError, StateError
from mujoco_ros.cli import main
from mujoco_ros.recording.format import DRIVE_TABLES, WHOLE_FIELD, RecordingError
from mujoco_ros.recording.replay import Replay

FORMAT_1 = Path(__file__).with_name("data") / "format_1.mcap"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A recording of 100 steps, and the last positions."""
    folder = tmp_path_factory.mktemp("run")
    (folder / "zoo.xml").write_text(ZOO)
    with MujocoEnv(folder / "zoo.xml", config={"record": folder / "run.mcap"}) as env:
        env.step_and_observe(100, joints={"elbow": 1.0})
        qpos = qpos_of(env)
    (folder / "zoo.xml").unlink()
    return folder / "run.mcap", qpos


def field_number(path, name):
    with Replay(path) as replay:
        names = [field.name for field in replay.replayed.head.fields]
    return len(DRIVE_TABLES) + names.index(name)


def replay_command(capsys, *arguments):
    status = main(["replay", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_the_command_replays_and_draws(run, capsys, tmp_path):
    video = tmp_path / "my: film.mp4"
    arguments = (run[0], "--json", "--video", f"eye={video}", "--size", "81x60", "--fps", 50)
    status, printed, _ = replay_command(capsys, *arguments)
    verdict = json.loads(printed)
    assert (status, verdict["identical"], verdict["first_difference"]) == (0, True, None)
    assert (verdict["steps"], verdict["qpos"]) == (100, run[1].tolist())
    with av.open(f"file:{video}") as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert [frame.shape for frame in frames] == [(60, 81, 3)] * 11
    with Replay(run[0]) as replay:
        replay.advance(100)
        assert np.abs(frames[-1] - replay.draw("eye", 81, 60).astype(int)).mean() < 3
    status, _, error = replay_command(capsys, *arguments)
    assert (status, "--overwrite" in error) == (2, True)


def test_a_wrong_camera_leaves_no_video(run, capsys, tmp_path):
    status, _, error = replay_command(capsys, run[0], "--video", f"ey={tmp_path}/a.mp4")
    assert (status, "the recording has eye" in error) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_a_difference_is_named_with_the_versions(run, capsys, tmp_path):
    def change(topic, message):
        nonlocal before
        if topic != "/recording/steps":
            return message
        (steps,) = struct.unpack_from("<I", message, STEPS_START)
        step, before = 41 - before, before + steps
        damaged = bytearray(message)
        if 0 <= step < steps:
            damaged[STEPS_START + 4 + 6 * step + 2] ^= 1
        return bytes(damaged)

    before = 0
    forged = forge(run[0], tmp_path / "forged.mcap", change, mujoco="9.9.9")
    status, printed, _ = replay_command(capsys, forged)
    assert status == 1
    assert "different: qvel after step 42" in printed
    assert f"mujoco: recorded with '9.9.9', here '{mujoco.__version__}'" in printed


def test_the_last_bit_of_a_command_counts(make_env, tmp_path):
    env = make_env(ZOO, record=str(tmp_path / "run.mcap"))
    env.step(10)
    env.step_and_observe(10, actuators={"push": 0.7})
    env.stop_recording()
    given, other = struct.pack("<d", 0.7), struct.pack("<d", 0.7 + 4e-16)
    forged = forge(
        tmp_path / "run.mcap", tmp_path / "forged.mcap", lambda _, m: m.replace(given, other)
    )
    assert replayed(forged).difference.step == 11


def test_rosbags_reads_it(run):
    with AnyReader([run[0]]) as reader:
        read = {
            connection.topic: reader.deserialize(data, connection.msgtype)
            for connection, _, data in reader.messages()
        }
    assert json.loads(read["/recording/worlds"].data)["settings"]["modelfile"].endswith("zoo.xml")
    assert json.loads(read["/recording/inputs"].data)[0]["kind"]
    assert len(read["/recording/arrays"].data) and len(read["/recording/steps"].data)


def test_a_recording_of_format_1_replays():
    """Under another MuJoCo or processor the last bits may differ, but not the motion."""
    expected = json.loads(FORMAT_1.with_suffix(".json").read_text())
    replay = replayed(FORMAT_1)
    assert (replay.steps, replay.worlds) == (expected["steps"], 2)
    assert replay.world.data.qpos == pytest.approx(expected["qpos"], abs=1e-4)
    assert replay.difference is None or replay.version_differences.keys() - {"mujoco_ros"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda packed: packed[:-1] + bytes([packed[-1] ^ 1]), "damaged: the attachment"),
        (lambda packed: zstandard.compress(b"short"), "its model is refused"),
        (lambda packed: packed[:4] + struct.pack("<BQ", 0xE0, 1 << 40), "over the limit"),
    ],
)
def test_a_bad_attachment_is_refused(tmp_path, change, words):
    forged = forge(
        FORMAT_1,
        tmp_path / "forged.mcap",
        lambda name, content: change(content) if name == "model.tex_data" else content,
    )
    with pytest.raises(RecordingError, match=words):
        replayed(forged)


def test_it_holds_no_admin_hash_and_needs_one(make_env, tmp_path):
    secret, file = "open-sesame-42", tmp_path / "run.mcap"
    env = make_env(ZOO, eval_mode=True, admin_hash=secret, record=str(file))
    env.step(5, admin_hash=secret)
    with pytest.raises(ConfigError):
        env.spawn({"box": "1 1 1", "admin_hash": secret}, "cube", admin_hash=secret)
    env.reload(admin_hash=secret)
    with pytest.raises(AccessError):
        env.stop_recording()
    env.stop_recording(admin_hash=secret)
    with pytest.raises(AccessError):
        env.start_recording(tmp_path / "other.mcap")
    assert not any(secret.encode() in message for _, message in messages_of(file))


def test_an_existing_file_is_kept_unless_asked(make_env, write):
    file = write("run.mcap", "precious")
    with pytest.raises(ConfigError, match=r"record: .*run\.mcap exists.*record_overwrite"):
        make_env(ZOO, record=str(file))
    with pytest.raises(ModelError):
        make_env("<mujoco><broken/>", record=str(file), record_overwrite=True)
    env = make_env(ZOO)
    with pytest.raises(RequestError, match="exists"):
        env.start_recording(file)
    assert file.read_text() == "precious"
    env.start_recording(file, overwrite=True)
    with pytest.raises(RequestError, match="is being recorded to"):
        make_env(ZOO).start_recording(file, overwrite=True)
    with pytest.raises(StateError, match="stop that first"):
        env.start_recording(file.with_name("second.mcap"))
    env.stop_recording()
    assert replayed(file).is_complete
    with pytest.raises(StateError, match="nothing is being recorded"):
        env.stop_recording()


def test_a_failed_start_leaves_no_file_in_the_way(make_env, tmp_path):
    with pytest.raises(ModelError):
        make_env("<mujoco><broken/>", record=str(tmp_path / "run.mcap"))
    assert not (tmp_path / "run.mcap").exists()


def test_a_killed_server_has_lost_nothing_older_than_a_second(write, tmp_path):
    """Even while its physics thread is held."""
    script = """import sys, time, mujoco_ros
env = mujoco_ros.MujocoEnv(sys.argv[1], config={"record": sys.argv[2]})
env.step(300)
with env.locked() as (_, data):
    print(data.qpos.tolist(), flush=True)
    time.sleep(100)"""
    file = tmp_path / "run.mcap"
    command = [sys.executable, "-c", script, write("zoo.xml", ZOO), file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            qpos = json.loads(process.stdout.readline())
            wait_until(lambda: steps_in(file) == 300)
        finally:
            process.send_signal(signal.SIGKILL)
    replay = replayed(file)
    assert (replay.difference, replay.is_complete) == (None, False)
    assert replay.world.data.qpos.tolist() == qpos


def steps_in(file):
    try:
        return replayed(file).steps
    except RecordingError:
        return 0


def test_a_full_disk_ends_the_recording_and_not_the_server(make_env, tmp_path, caplog):
    file = tmp_path / "run.mcap"
    env = make_env(ZOO, record=str(file))
    env.step(100)
    wait_until(lambda: steps_in(file) == 100)
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file.stat().st_size + 50, limit[1]))
    try:
        env.step(100)
        wait_until(lambda: "has ended early: File too large" in caplog.text)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    env.step(100)
    with pytest.raises(StateError, match="ended early"):
        env.stop_recording()
    replay = replayed(file)
    assert (replay.difference, replay.steps) == (None, 100)


def test_a_file_that_is_cut_or_damaged_anywhere_replays_or_is_refused(run, tmp_path):
    whole, file, draw = run[0].read_bytes(), tmp_path / "bad.mcap", random.Random(0)
    for number in range(60):
        place = draw.randrange(len(whole)) if number > 9 else number * 13
        rest = bytes([whole[place] ^ 0x55]) + whole[place + 1 :] if number % 2 else b""
        file.write_bytes(whole[:place] + rest)
        try:
            assert replayed(file).difference is None
        except RecordingError as error:
            assert str(error).startswith(f"{file}: ")


@pytest.mark.parametrize(
    ("field", "offset", "content", "reason"),
    [
        ("data.qpos", 10**6, b"12345678", "damaged"),
        ("size.nq", 0, struct.pack("<q", 10**6), "one of the model's sizes"),
        ("model.geom_bodyid", 0, struct.pack("<i", 10**6), "geom_bodyid"),
        ("data.dof_awake_ind", 0, struct.pack("<i", 10**6), "out of bounds"),
        (4, WHOLE_FIELD, struct.pack("<d", 99), "names element 99 of 3"),
        (10**6, 0, b"", "damaged"),
    ],
)
def test_a_write_out_of_bounds_is_refused(run, tmp_path, field, offset, content, reason):
    def change(topic, message):
        if topic != "/recording/steps":
            return message
        (steps,) = struct.unpack_from("<I", message, STEPS_START)
        return message + struct.pack("<IIII", steps, number, offset, len(content)) + content

    number = field_number(run[0], field) if isinstance(field, str) else field
    with pytest.raises(RecordingError, match=reason):
        replayed(forge(run[0], tmp_path / "forged.mcap", change))


def test_what_is_no_recording_is_refused(run, tmp_path, write, capsys):
    def huge(topic, message):
        return message.replace(b'"model.qpos0","<f8",14', b'"model.qpos0","<f8",999999999999')

    cases = {
        tmp_path / "missing.mcap": "No such file",
        tmp_path: "not a regular file",
        write("model.xml", ZOO): "not a recording",
        forge(run[0], tmp_path / "later.mcap", format="2"): "format version '2'",
        forge(run[0], tmp_path / "huge.mcap", huge): "over the limit",
    }
    for file, reason in cases.items():
        with pytest.raises(RecordingError, match=reason):
            Replay(file)
    status, _, error = replay_command(capsys, tmp_path / "later.mcap")
    assert (status, error.count("later.mcap")) == (2, 1)
