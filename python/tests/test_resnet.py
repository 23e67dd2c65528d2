"""The ResNet-18 example on its real weights, which the first run downloads, beside ONNX Runtime."""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib.cbook
import numpy as np
import pytest
import semilink as sl
from PIL import ExifTags, Image
from safetensors.numpy import save_file

from benchmarks import onnx_peer
from examples import resnet18

# Grace Hopper, in uniform.
PORTRAIT = Path(matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))


@pytest.fixture(scope="module")
def weights():
    return resnet18.read_weights()


def peer_logits(weights, images):
    return onnx_peer.resnet18(weights).session(images.shape, threads=1).run(None, {"x": images})[0]


def run(*arguments):
    command = [sys.executable, resnet18.__file__, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def classes(finished):
    assert finished.returncode == 0, finished.stderr
    lines = [line.split("%  ") for line in finished.stdout.splitlines()]
    return [float(percent) for percent, _ in lines], [label for _, label in lines]


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_the_logits_are_those_of_onnx_runtime(weights, layout):
    network, portrait = resnet18.ResNet18(weights, layout), resnet18.read_image(PORTRAIT)[None]
    # One network takes both shapes, and the odd sides leave ragged tiles in every layer.
    for images in portrait, np.random.default_rng(0).standard_normal((3, 3, 97, 131), np.float32):
        logits = network(sl.array(images))
        assert (logits.shape, logits.dtype) == ((len(images), 1000), np.float32)
        np.testing.assert_allclose(logits.to_numpy(), peer_logits(weights, images), rtol=0, atol=1e-3)


def test_the_command_names_what_a_picture_shows():
    percents, labels = classes(run(PORTRAIT))
    assert len(labels) == 5
    assert percents == sorted(percents, reverse=True)
    assert "military uniform" in labels


def test_the_command_takes_weights_and_labels_from_files(weights, tmp_path):
    # The classes are reversed, so the downloaded weights would give other numbers.
    own = weights | {name: weights[name][::-1].copy() for name in ("fc.weight", "fc.bias")}
    save_file(own, tmp_path / "own.safetensors")
    (tmp_path / "own.json").write_text(json.dumps({"id2label": {number: f"#{number}" for number in range(1000)}}))
    percents, labels = classes(
        run(PORTRAIT, "--weights", tmp_path / "own.safetensors", "--labels", tmp_path / "own.json")
    )
    [odds] = np.exp(peer_logits(own, resnet18.read_image(PORTRAIT)[None]))
    likeliest = np.argsort(-odds)[:5]
    assert labels == [f"#{number}" for number in likeliest]
    assert percents == pytest.approx(100 * odds[likeliest] / odds.sum(), abs=0.1)


def test_the_command_says_what_is_wrong_with_a_file(tmp_path):
    (tmp_path / "notes.txt").write_text("neither a picture nor weights")
    save_file({"fc.bias": np.zeros(1000, np.float32)}, tmp_path / "part.safetensors")
    for arguments, message in [
        ([tmp_path / "absent.jpg"], "absent.jpg"),
        ([tmp_path / "notes.txt"], "notes.txt"),
        ([PORTRAIT, "--weights", tmp_path / "notes.txt"], "header"),
        ([PORTRAIT, "--weights", tmp_path / "part.safetensors"], "conv1.weight"),
    ]:
        finished = run(*arguments)
        assert (finished.returncode, finished.stdout) == (1, "")
        assert finished.stderr.splitlines()[-1].startswith("error: ")
        assert message in finished.stderr


def test_a_picture_is_turned_upright_and_given_three_channels(tmp_path):
    with Image.open(PORTRAIT) as portrait:
        grey = portrait.convert("L")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # To be turned clockwise.
    grey.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.png", exif=exif)
    grey.convert("RGBA").save(tmp_path / "upright.png")
    sideways, upright = (resnet18.read_image(tmp_path / name) for name in ("sideways.png", "upright.png"))
    assert sideways.shape == (3, 224, 224)
    np.testing.assert_array_equal(sideways, upright)
