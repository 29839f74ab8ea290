#!/bin/sh
# Runs the demo on an emulator of its own. AKSREST names the binary; by default it is on PATH.
set -eu
AKSREST_EMULATOR_DIR=$(mktemp -d)
trap 'rm -rf "$AKSREST_EMULATOR_DIR"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
export AKSREST_EMULATOR_DIR AKSREST_EMULATOR=true
sh "$(dirname "$0")/steps.sh" "$@"
