"""Names what a picture shows, with ResNet-18.

pip install huggingface_hub pillow safetensors
python examples/resnet18.py photo.jpg
"""

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import semilink as sl
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors import SafetensorError
from safetensors.numpy import load_file

MODEL = "timm/resnet18.a1_in1k"
# That one does not name its classes, and this one has the same thousand.
MODEL_WITH_LABELS = "microsoft/resnet-50"

# The weights expect the middle 95% of a picture, with ImageNet's colours made standard.
SIDE, SHARE_KEPT = 224, 0.95
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

# The layout between layers.
LAYOUT = "NHWC"

Weights = Mapping[str, NDArray[Any]]


def folded(weights: Weights, conv: str, norm: str, stride: int, layout: str, *, relu: bool = True) -> sl.Conv2d:
    """A convolution and the batch normalisation after it, as one layer."""
    statistics = (weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
    kernels, bias = sl.fold_batch_norm(weights[f"{conv}.weight"], *statistics)
    return sl.Conv2d(kernels, stride, padding=kernels.shape[-1] // 2, bias=bias, relu=relu, layout=layout)


class Block:
    """Two convolutions, and a shortcut around them. The second adds the shortcut as it writes its result."""

    def __init__(self, weights: Weights, name: str, stride: int, layout: str) -> None:
        self.first = folded(weights, f"{name}.conv1", f"{name}.bn1", stride, layout)
        self.second = folded(weights, f"{name}.conv2", f"{name}.bn2", 1, layout)
        self.shrink = None
        if stride > 1:
            self.shrink = folded(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride, layout, relu=False)

    def __call__(self, x: sl.Tensor) -> sl.Tensor:
        return self.second(self.first(x), residual=x if self.shrink is None else self.shrink(x))


class ResNet18:
    """The weights have the names that timm and torchvision give them."""

    def __init__(self, weights: Weights, layout: str = LAYOUT) -> None:
        self.layout = layout
        self.stem = folded(weights, "conv1", "bn1", 2, layout)
        self.blocks = [
            Block(weights, f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1, layout)
            for stage in (1, 2, 3, 4)
            for block in (0, 1)
        ]
        self.head = sl.Linear(weights["fc.weight"], weights["fc.bias"])

    def __call__(self, images: sl.Tensor) -> sl.Tensor:
        """A row of logits for each image of an NCHW batch."""
        channels_last = self.layout == "NHWC"
        x = self.stem(sl.permute_dims(images, (0, 2, 3, 1)) if channels_last else images)
        x = sl.max_pool2d(x, 3, stride=2, padding=1, layout=self.layout)
        for block in self.blocks:
            x = block(x)
        return self.head(sl.mean(x, axis=(1, 2) if channels_last else (2, 3)))


def read_weights(path: Path | None = None) -> Weights:
    tensors = load_file(path or hf_hub_download(MODEL, "model.safetensors"))
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def read_labels(path: Path | None = None) -> dict[str, str]:
    config = path or Path(hf_hub_download(MODEL_WITH_LABELS, "config.json"))
    return dict(json.loads(config.read_bytes())["id2label"])


def read_image(path: Path) -> NDArray[np.float32]:
    """The square in the middle of a picture, with the channels first."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored).convert("RGB")
    side = SHARE_KEPT * min(image.size)
    left, top = ((length - side) / 2 for length in image.size)
    square = image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, (left, top, left + side, top + side))
    return np.ascontiguousarray(((np.asarray(square) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1), np.float32)


def top_five(network: ResNet18, image: NDArray[np.float32], labels: Mapping[str, str]) -> list[tuple[float, str]]:
    chances = sl.softmax(network(sl.array(image[None])), axis=1)[0].tolist()
    likeliest = sorted(range(len(chances)), key=chances.__getitem__, reverse=True)[:5]
    return [(chances[number], labels[str(number)]) for number in likeliest]


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the five ImageNet classes that a picture most likely shows.")
    parser.add_argument("image", type=Path)
    parser.add_argument("--weights", type=Path, metavar="FILE", help=f"safetensors (default: download {MODEL})")
    parser.add_argument(
        "--labels", type=Path, metavar="FILE", help=f"JSON with id2label (default: the config of {MODEL_WITH_LABELS})"
    )
    options = parser.parse_args()
    try:
        image = read_image(options.image)
        classes = top_five(ResNet18(read_weights(options.weights)), image, read_labels(options.labels))
    except KeyError as error:
        sys.exit(f"error: the weights or the labels lack {error}")
    except (OSError, SafetensorError, ValueError) as error:
        sys.exit(f"error: {error}")
    for chance, label in classes:
        print(f"{chance:6.1%}  {label}")


if __name__ == "__main__":
    main()
