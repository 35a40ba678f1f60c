#!/bin/sh
# Print the text of each image, using one worker and jq. `pipeocr doctor` shows the two paths.
#
#   examples/shell/read.sh PYTHON OCR_WORKER_PY IMAGE...
set -eu
python=$1 worker=$2
shift 2

# A request that starts with { is one line of JSON, and so is its reply. There is one reply for each request.
jq -cn '$ARGS.positional[] | {id: ., image: {path: .}}' --args "$@" |
    "$python" -B "$worker" |
    jq -rn --argjson images $# '
        limit($images; inputs, {error: {code: "worker_crashed", message: "the worker ended early"}})
        | if .ok then .result.text else "\(.id // "error"): \(.error.code): \(.error.message)\n" | halt_error(1) end'
