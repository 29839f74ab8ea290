#!/bin/sh
# Runs the demo in a real subscription, in a new resource group that it always deletes.
# Only LIVE_SUBSCRIPTION names the subscription, so that no login or default can start a bill.
set -eu
aksrest=${AKSREST:-aksrest}
if [ -z "${LIVE_SUBSCRIPTION:-}" ]; then
	echo "The live check creates billed resources, so it runs only in a subscription named for it:" >&2
	echo "  make test-live LIVE_SUBSCRIPTION=ID [LIVE_LOCATION=westus2] [LIVE_OVERRIDES=FILE]" >&2
	exit 2
fi
location=${LIVE_LOCATION:-westus2}
STAGE=live-$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')
group=studio-$STAGE
group_id=/subscriptions/$LIVE_SUBSCRIPTION/resourceGroups/$group
vnet=$group_id/providers/Microsoft.Network/virtualNetworks/studio
export STAGE AKSREST_SUBSCRIPTION="$LIVE_SUBSCRIPTION" AKSREST_EMULATOR=false

work=$(mktemp -d)
group_is_ours=false
clean_up() {
	status=$?
	trap '' HUP INT TERM PIPE
	rm -rf "$work"
	if $group_is_ours && ! "$aksrest" group delete -n "$group" --yes; then
		echo "The clean-up failed. To stop the bill: aksrest group delete -n $group --subscription $LIVE_SUBSCRIPTION --yes" >&2
		exit 1
	fi
	exit "$status"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM

printf 'location: "%s"\n' "$location" >"$work/location.yaml"
set -- -f "$work/location.yaml" --var "vnet=$vnet"
if [ -n "${LIVE_OVERRIDES:-}" ]; then
	set -- "$@" -f "$LIVE_OVERRIDES"
fi

echo "In subscription $LIVE_SUBSCRIPTION, $location, this creates and then deletes a virtual network and these:"
"$aksrest" apply -f "$(dirname "$0")/../03-fleet.yaml" "$@" --var "stage=$STAGE" --dry-run --query '[].url' -o tsv >"$work/urls"
sed 's|^.*/resource[Gg]roups/|  |; s|?.*||' "$work/urls"

# The clean-up deletes the whole group, so it must be new. Exit 3 means "not found".
status=0
"$aksrest" rest GET "$group_id?api-version=2021-04-01" -o none 2>"$work/error" || status=$?
if [ "$status" -ne 3 ]; then
	cat "$work/error" >&2
	echo "Nothing was created, because $group is not known to be absent." >&2
	exit $((status ? status : 1))
fi

group_is_ours=true
"$aksrest" group create -n "$group" -l "$location" -o none
"$aksrest" rest PUT "$vnet?api-version=2024-05-01" -o none --body '{
  "location": "'"$location"'",
  "properties": {
    "addressSpace": {"addressPrefixes": ["10.224.0.0/16"]},
    "subnets": [{"name": "nodes", "properties": {"addressPrefix": "10.224.0.0/20"}}]
  }
}'
sh "$(dirname "$0")/steps.sh" "$@"
