#!/bin/sh
# The demo's steps: plan the fleet example, build it, look at it, apply it again
# and destroy it. They run wherever aksrest's settings point; emulator.sh and
# live.sh set those. Arguments, such as --var, go to plan, apply and destroy.
set -eu
spec=$(dirname "$0")/../03-fleet.yaml
stage=${STAGE:-dev}

step() {
	printf '\n$ aksrest %s\n' "$*"
	"${AKSREST:-aksrest}" "$@"
}

set -- -f "$spec" "$@" --var "stage=$stage"
step plan "$@"
step apply "$@"
step cluster list -g "studio-$stage" -o table
step nodepool list -g "studio-$stage" --cluster-name canary -o table
step fleet members -g "studio-$stage" --fleet-name studio -o table
step plan "$@" --exit-code
step apply "$@"
step destroy "$@" --yes
