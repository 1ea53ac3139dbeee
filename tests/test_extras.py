import re
import shlex
import sys
from types import SimpleNamespace

import pytest

import kheplab as kl
from kheplab import shell


@pytest.mark.parametrize(
    ("module", "command", "extra", "library"),
    [
        ("onnx", "export classic -o it.onnx", "onnx", "onnx"),
        ("av", "drive classic --video it.mp4", "video", "av"),
        (
            "distributed",
            "study hidden-size --scheduler 127.0.0.1:0",
            "cluster",
            "dask[distributed]",
        ),
    ],
)
def test_a_command_says_how_to_get_its_extra(kheplab, monkeypatch, module, command, extra, library):
    monkeypatch.setitem(sys.modules, module, None)
    complaint = kheplab(command, status=1).err
    assert f"kheplab[{extra}]" in complaint and sys.executable in complaint
    assert re.search(f'-m pip install "{re.escape(library)}[<>][^ ]*"$', complaint)


def test_so_does_importing_the_environments(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "kheplab.gym", raising=False)
    with pytest.raises(kl.KheplabError, match=r'kheplab\[gym\].* install "gymnasium'):
        import kheplab.gym  # noqa: F401


def test_a_path_is_quoted_as_the_systems_prompt_wants(monkeypatch):
    monkeypatch.setattr(shell, "os", system := SimpleNamespace(name="posix", fspath=str))
    assert shlex.split(shell.quoted("José's $work/a b")) == ["José's $work/a b"]
    system.name = "nt"
    assert shell.quoted(r"C:\José Muñoz\run") == r'"C:\José Muñoz\run"'
    assert shell.quoted(r"runs\first-2") == r"runs\first-2"
