"""Run by packaging/check, against the installed module."""

import ctypes
import gc
import json
import os
import pickle
import signal
import threading
import time
from decimal import Decimal

import numpy as np
import pytest

import warpglass

needs_gpu = pytest.mark.skipif(warpglass.gpu() is None, reason="no GPU")
backends = pytest.mark.parametrize("backend", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def axis_scene():
    """Three pixels, at 0.5, 1.5 and 2.5 on the real axis."""
    scene = warpglass.load("mandelbrot")
    scene["image.width"], scene["image.height"] = np.array([3, 1])
    scene["view.center_re"] = 1.5
    scene["view.center_im"] = 0
    scene["view.radius"] = 0.5
    scene["formula.escape_radius"] = 2
    return scene


def endless_run():
    scene = warpglass.load("cavity")
    scene["time.duration"] = 1e-4
    return warpglass.Run(scene, "cpu")


@backends
def test_counts_are_those_of_the_formula(backend, tmp_path):
    run = warpglass.Run(axis_scene(), backend)
    run.finish()
    assert run.results()["/iterations"].tolist() == [[5, 2, 1]]
    assert (run.frame().shape, run.frame().dtype) == ((1, 3, 4), np.uint8)
    run.save(tmp_path / "größe 1")
    assert json.loads((tmp_path / "größe 1/summary.json").read_text())["backend"] == backend


@backends
def test_steps_add_up_and_reset_starts_again(backend):
    run = warpglass.Run(warpglass.load("cavity"), backend)
    run.step(150)
    run.step(151)
    assert (run.steps, run.finished) == (301, False)
    probe = run.results()["/corner/ez"]
    assert np.abs(probe).max() > 0
    run.reset()
    run.step(301)
    np.testing.assert_array_equal(run.results()["/corner/ez"], probe)


def test_values_keep_their_types_and_digits(tmp_path):
    scene = warpglass.load("mandelbrot")
    digits = "-0." + "1234567890" * 50
    scene["view.center_re"] = Decimal(digits)
    scene["title"] = 'a "b"\n\\ü'
    scene.save(tmp_path / "a.toml")
    for copy in warpglass.load(tmp_path / "a.toml"), pickle.loads(pickle.dumps(scene)):
        assert dict(copy) == dict(scene)
        assert (copy["view.center_re"], copy["title"]) == (digits, 'a "b"\n\\ü')
    assert isinstance(scene["image.width"], int)

    field = warpglass.load("cavity")
    field["monitor.1"] = {"name": "new", "position": np.array([0.01, 0, 0])}
    assert field["monitor.1.position"] == [0.01, 0, 0]


def test_a_mistake_is_named_and_changes_nothing():
    scene = warpglass.load("cavity")
    before = scene.copy()
    for key, value, words in [
        ("grid.cel", 1, "cell"),
        ("grid.cell", -1, "grid.cell"),
        ("grid.cell", np.nan, "grid.cell"),
    ]:
        with pytest.raises(warpglass.InputError, match=words):
            scene[key] = value
    with pytest.raises(TypeError):
        scene["grid.cell"] = None
    assert scene == before
    scene["time.courant"] = 1.5
    with pytest.raises(warpglass.RunError, match="diverged"):
        warpglass.Run(scene, "cpu").finish()


def test_dlpack_lends_the_runs_own_memory_and_keeps_it_alive():
    run = warpglass.Run(axis_scene(), "cpu")
    counts = np.from_dlpack(run.arrays()["/iterations"])
    run.finish()
    del run
    gc.collect()
    assert counts.tolist() == [[5, 2, 1]]


@needs_gpu
@pytest.mark.parametrize("example", ["cavity", "flag", "julia", "marbles"])
def test_torch_reads_the_gpus_arrays_in_place(example):
    torch = pytest.importorskip("torch")
    runs = [warpglass.Run(warpglass.load(example), backend) for backend in ("cpu", "cuda")]
    for run in runs:
        run.step(300 if example == "cavity" else 1)
    for path, array in runs[1].arrays().items():
        tensor = torch.from_dlpack(array)
        assert tensor.is_cuda and tensor.data_ptr() == torch.from_dlpack(array).data_ptr()
        expected = np.from_dlpack(runs[0].arrays()[path])
        assert tensor.shape == expected.shape
        if example in ("cavity", "julia") and not path.endswith("hz"):  # which this dipole does not excite
            assert (
                np.isclose(tensor.cpu().numpy(), expected, atol=1e-3 * np.abs(expected).max()).mean() > 0.99
            )


@needs_gpu
def test_the_hosts_cuda_settings_are_left_alone():
    torch = pytest.importorskip("torch")
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    run = warpglass.Run(axis_scene(), "cuda")
    device = torch.cuda.device_count() - 1
    torch.cuda.set_device(device)
    run.finish()
    assert getenv(b"CUDA_MODULE_LOADING") != b"EAGER" or os.environ.get("CUDA_MODULE_LOADING") == "EAGER"
    assert torch.cuda.current_device() == device
    assert torch.from_dlpack(run.arrays()["/iterations"]).tolist() == [[5, 2, 1]]


def test_a_variable_with_units_changes_what_uses_it():
    scene = warpglass.load("cavity")
    scene["variables"] = {"side": "130 mm"}
    scene["grid.cell"] = "side / 13"
    assert scene["grid.cell"] == 0.01
    scene["variables.side"] = "26 cm"
    assert (scene["variables.side"], scene["grid.cell"]) == (0.26, 0.02)
    assert pickle.loads(pickle.dumps(scene))["grid.cell"] == 0.02
    with pytest.raises(warpglass.InputError, match="it is a frequency"):
        scene["grid.cell"] = "2 GHz"


@pytest.fixture
def ctrl_c_raises():
    """A shell's background job starts with SIGINT ignored, and Python then installs no handler."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_it(ctrl_c_raises):
    run = endless_run()

    def interrupt():
        while run.steps == 0:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        run.finish()
    stopped = run.steps
    run.step(3)
    assert 0 < stopped == run.steps - 3
