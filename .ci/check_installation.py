"""Install the committed tree in every supported way, outside the checkout, and read the example with each.

    python .ci/check_installation.py OLDEST_PYTHON NEWEST_PYTHON

Needs Linux, git, uv and a package index. Prints one row for each way, and stops at the first that fails.
"""

import argparse
import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

EXPECTED = "Total 15.65"
EXTRAS = ("pdf", "heic", "server")
# Given as requirements, the dependencies count as direct.
LOWEST = ["--resolution=lowest-direct", "-r", "copy/pyproject.toml", *(f"--extra={name}" for name in EXTRAS)]
# A network namespace of its own, with no way out.
OFFLINE = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-current-user"])]
# Root ignores file modes unless it gives this right up.
UNPRIVILEGED = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("oldest", type=os.path.abspath, help="the path of the oldest supported Python")
    parser.add_argument("newest", type=os.path.abspath, help="the path of the newest")
    args = parser.parse_args()
    repository = Path(__file__).resolve().parent.parent
    for name in ("PIPEOCR_MODELS", "PIPEOCR_PYTHON", "PYTHONPATH", "VIRTUAL_ENV"):
        os.environ.pop(name, None)
    os.environ["PIPEOCR_MODEL_SOURCE"] = "wheel"
    with tempfile.TemporaryDirectory(prefix="pipeocr-installation-") as folder:
        os.chdir(folder)
        check(repository, Path(folder), args.oldest, args.newest)
        os.chdir(repository)


def check(repository, folder, oldest, newest):
    run("git", "clone", "--quiet", repository, "copy")
    run("uv", "build", "copy", "--out-dir", "dist")
    wheel, sdist = (next(folder.glob(f"dist/*{suffix}")) for suffix in (".whl", ".tar.gz"))
    git = f"git+{(folder / 'copy').as_uri()}"
    print("| Installed from | With | Python | ONNX Runtime | onnx | NumPy | Model files |")
    print("| --- | --- | --- | --- | --- | --- | --- |")

    first = install("first", newest, "pip", wheel)
    read(first)  # fetches on first use
    report("wheel", "pip", first)
    run(first / "bin/pip", "wheel", "./copy", "--wheel-dir", "kit")
    for source, installer, python, *what in [
        ("wheel, lowest bounds", "uv", oldest, wheel, *LOWEST),
        ("sdist", "pip", oldest, sdist),
        ("sdist", "uv", newest, sdist),
        ("git URL", "pip", newest, git),
        ("git URL", "uv", oldest, git),
        ("folder of wheels", "pip", newest, "--no-index", "--find-links", "kit", "pipeocr"),
    ]:
        venv = install("next", python, installer, *what)
        derive_offline(venv, first)
        read(venv, prefix=OFFLINE)
        if LOWEST[0] in what:
            use_extras(venv)
        report(source, installer, venv)
        run("rm", "-rf", venv)

    plain = install("plain", oldest, "pip", "--require-hashes", "-r", "copy/requirements.txt")
    python = plain / "bin/python"
    derive_offline(
        plain, first, ["env", "PYTHONPATH=copy/worker:copy/host_protocol", python, "-m", "pipeocr"]
    )
    request = json.dumps({"image": {"path": "copy/examples/receipt.png"}})
    expect(
        run(*OFFLINE, python, "-B", "copy/worker/ocr_worker.py", "--models", plain / "models", input=request)
    )
    report("plain copy, requirements.txt", "pip", plain)

    run("chmod", "-R", "a-w", first)
    read(first, prefix=[*OFFLINE, *UNPRIVILEGED, "env", "-i"])
    read(first, prefix=[*OFFLINE, *UNPRIVILEGED, "env", "-i", "HOME=/nonexistent"])
    report("wheel, read-only, no home", "pip", first)


def install(name, python, installer, *what):
    venv = Path(name).absolute()
    if installer == "pip":
        run(python, "-m", "venv", venv)
        run(venv / "bin/python", "-m", "pip", "install", *what)
    else:
        run("uv", "venv", "--python", python, venv)
        run("uv", "pip", "install", "--python", venv, *what)
    return venv


def derive_offline(venv, first, command=None):
    """Fetch from a folder. Only the originals are taken from it, so this environment derives its own int8."""
    fetch = ["models", "fetch", "--from", first / "models", "--models", venv / "models"]
    run(*OFFLINE, *(command or [venv / "bin/pipeocr"]), *fetch)
    if digest_of(venv) != digest_of(first):
        raise SystemExit(f"{venv.name}: the model files differ from those of the first installation")


def read(venv, *arguments, prefix=(), image="copy/examples/receipt.png"):
    text = run(*prefix, venv / "bin/pipeocr", "read", image, "--models", venv / "models", *arguments)
    return text if arguments else expect(text)


def use_extras(venv):
    read(venv, "--format", "pdf", "--out", "out")
    read(venv, image="out/receipt.png.pdf")
    run(venv / "bin/python", "-c", "import pipeocr.server.app")


def expect(text):
    if EXPECTED not in text:
        raise SystemExit(f"expected {EXPECTED!r} in:\n{text}")


def digest_of(venv):
    """One short digest of the default bundle's five files."""
    files = sorted((venv / "models").iterdir())
    if sum("int8" in path.name for path in files) != 2:
        raise SystemExit(f"{venv.name}: there are not two int8 files")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def report(source, installer, venv):
    program = (
        "import platform, importlib.metadata as m;"
        "print(platform.python_version(), *map(m.version, ['onnxruntime', 'onnx', 'numpy']))"
    )
    versions = run(venv / "bin/python", "-c", program).split()
    print("|", " | ".join([source, installer, *versions, digest_of(venv)]), "|", flush=True)


def run(*command, input=""):
    done = subprocess.run(list(map(str, command)), input=input, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(done.args)}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


if __name__ == "__main__":
    main()
