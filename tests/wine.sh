#!/usr/bin/env bash
# Runs the Windows code under Wine: installation, the int8 digests, the worker and the hosts' conformance cases.
#
#   tests/wine.sh [python|dotnet] [arguments for the conformance runner]
#
# Needs Debian's wine and wine64, micromamba and uv; for dotnet, Wine 10 (Debian 13) and the .NET 8 SDK.
# Everything that it installs is kept in $PIPEOCR_WINE, by default ~/.cache/pipeocr-wine.
set -euo pipefail
cd "$(dirname "$0")/.."

host=${1:-python}
home=${PIPEOCR_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/pipeocr-wine}
python=$home/python
# Every path to the worker then has a space and Chinese characters in it.
venv="$home/虚拟 env"
models="$home/模型 files"

windows() { printf 'Z:%s' "${1//\//\\}"; }
# Windows programs under Wine need pipes, not files or a terminal, as their standard streams.
# With random addresses, Wine 8 now and then fails to start a process.
run() { true | setarch -R wine "$@" 2>&1 | cat; }

export LC_ALL=C.UTF-8 WINEPREFIX=$home/prefix WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b'
WINEPATH="$(windows "$python");$(windows "$python/Library/bin")"
export WINEPATH
mkdir -p "$home"

if [ ! -d "$WINEPREFIX" ]; then
    run wineboot -i
    run winecfg -v win10
fi
trap 'wineserver -k' EXIT

if [ ! -d "$python" ]; then
    micromamba create -y -q --platform win-64 -p "$python" -c conda-forge python=3.12
fi
# Wine's WMI is incomplete, and Python does without it when this module is absent.
rm -f "$python/DLLs/_wmi.pyd"

echo "== Install the wheel into a virtual environment, whose python.exe is only a launcher"
[ -d "$venv" ] || run "$python/python.exe" -m venv --without-pip "$(windows "$venv")"
uv pip install -q --target "$venv/Lib/site-packages" --python-platform x86_64-pc-windows-msvc \
    --python-version 3.12 --only-binary :all: --no-config -r pyproject.toml --extra pdf
uv build -q --wheel -o "$home/dist"
run "$venv/Scripts/python.exe" -m pip install -q --no-index --no-deps --force-reinstall \
    --disable-pip-version-check --no-warn-script-location "$(windows "$(ls -t "$home"/dist/*.whl | head -1)")"

echo "== Derive the int8 models from the originals, and check their pinned digests"
uv run -q pipeocr models fetch --models "$home/originals"
rm -rf "$models" "$home"/originals/*-int8-*
PIPEOCR_MODELS=$(windows "$models")
export PIPEOCR_MODELS
run "$venv/Scripts/pipeocr.exe" models fetch --from "$(windows "$home/originals")"
run "$venv/Scripts/pipeocr.exe" doctor

if [ "$host" = dotnet ]; then
    echo "== Build the .NET host's driver here, for the Windows runtime"
    [ -d "$home/dotnet" ] || micromamba create -y -q --platform win-64 -p "$home/dotnet" -c conda-forge dotnet-runtime=8
    dotnet build host_protocol/dotnet/Conformance -v q --nologo -c Release --disable-build-servers \
        --artifacts-path "$home/driver/parts" -o "$home/driver"
    runtime=$(windows "$(find "$home/dotnet" -name dotnet.exe | head -1)")
    echo "{\"name\": \"dotnet\", \"command\": [\"${runtime//\\//}\", \"Conformance.dll\"]}" >"$home/driver/driver.json"
    host=$(windows "$home/driver/driver.json")
    # Wine cannot load a managed library while mscoree is disabled, and has no ICU.
    export WINEDLLOVERRIDES=${WINEDLLOVERRIDES#mscoree,} DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
fi

echo "== Conformance"
run "$venv/Scripts/python.exe" -B host_protocol/conformance/run.py "$host" --jobs 4 "${@:2}"
