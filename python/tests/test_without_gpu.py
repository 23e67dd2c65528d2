"""A machine that has no driver for a GPU."""

import os
import sys

import pytest
from support import command


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is more than Vulkan")
def test_all_else_works_and_asking_for_one_is_an_error(tmp_path):
    bare = os.environ | dict.fromkeys(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], str(tmp_path / "none.json"))
    assert command("eval", "[sum([1, 2]), adapters()]", env=bare).stdout == "[3, []]\n"
    assert command("info", env=bare).stdout.startswith("no GPU was found")
    for arguments in ["1", "--device", "gpu"], ["to_device([1])"]:
        ran = command("eval", *arguments, env=bare)
        assert (ran.returncode, ran.stdout) == (1, "")
        assert "no GPU was found: it needs a driver for Vulkan" in ran.stderr
