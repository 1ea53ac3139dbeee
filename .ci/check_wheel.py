"""Builds the wheel, installs it with no extras, and uses it as someone without the source would."""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]


class User:
    """Has a home of their own, with a space and accents in its name, and a new environment."""

    def __init__(self, folder: Path) -> None:
        self.home = folder / "José Muñoz"
        builder = venv.EnvBuilder(with_pip=True)
        builder.create(self.home / "venv")
        self._programs = Path(builder.ensure_directories(self.home / "venv").bin_path)
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self._environment = inherited | {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "KHEPLAB_LANG": "en",
            "PYTHONIOENCODING": "cp1252",  # as on Windows, when output goes to a file
        }

    def pip(self, *words: str | Path) -> None:
        """With the real home, where pip has its settings and its cache."""
        subprocess.run([self._programs / "python", "-I", "-m", "pip", "-q", *words], check=True)

    def start(self, command: str, **variables: str) -> subprocess.Popen[str]:
        print(command, flush=True)
        program, *words = command.split()
        return subprocess.Popen(
            [self._programs / program, *words],
            cwd=self.home,
            env=self._environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="cp1252",
        )

    def run(self, command: str, status: int = 0, **variables: str) -> str:
        """Gives the results, or the complaint of a command that is meant to fail."""
        with self.start(command, **variables) as process:
            results, complaints = process.communicate()
        assert process.returncode == status, complaints
        return complaints if status else results


def check_contents(wheel: Path) -> None:
    files = (path.relative_to(ROOT / "src") for path in ROOT.glob("src/**/*") if path.is_file())
    wanted = {
        path.as_posix() for path in files if not re.search(r"(^|/)(\.|__pyc)", path.as_posix())
    }
    with zipfile.ZipFile(wheel) as archive:
        missing = wanted - {*archive.namelist()}
    assert not missing, missing


def check_commands(user: User) -> None:
    assert "drive.gif" in user.run("kheplab demo")
    assert (user.home / "kheplab-demo" / "drive.gif").is_file()
    assert user.run("kheplab digits")
    user.run("kheplab examples xor")
    user.run("tlearn -f xor -s 400 -S 1")
    assert (user.home / "xor.400.wts").is_file()
    assert json.loads(user.run("kheplab study hidden-size --check --json"))["runs"]
    assert "Compara controladores" in user.run("kheplab --help", KHEPLAB_LANG="es")
    advice = user.run("kheplab export classic -o classic.onnx", status=1)
    assert re.search(r'kheplab\[onnx\].*José Muñoz.* -m pip install "onnx[<>]', advice), advice


def check_workbench(user: User) -> None:
    browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    with user.start("kheplab ui --no-browser --port 0") as server:
        try:
            address = server.stdout.readline().strip()
            assert address, server.stderr.read()
            assert "<title>kheplab" in browser.open(address).read().decode()
            for path, words in ("networks", b"<title>kheplab"), ("favicon.ico", b"<svg"):
                assert words in browser.open(urljoin(address, path)).read()
        finally:
            server.terminate()
    assert (user.home / "kheplab-work").is_dir()


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        user = User(Path(folder))
        user.pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        [wheel] = Path(folder).glob("*.whl")
        check_contents(wheel)
        user.pip("install", "--no-compile", wheel)
        check_commands(user)
        check_workbench(user)
    print(f"{wheel.name} works on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
