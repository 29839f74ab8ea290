# Builds a fleet, keeps a report, and removes the fleet again. Copy to .github/workflows/.
#
# Needs an Entra application with a federated credential for this repository's
# `azure` environment, and the three variables below. No secret is stored, and
# no login step is needed: aksrest asks GitHub for a new assertion at each renewal.
name: fleet

on:
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

# Every run manages the same resources, so runs take turns.
concurrency:
  group: fleet
  cancel-in-progress: false

jobs:
  fleet:
    runs-on: ubuntu-latest
    environment: azure
    timeout-minutes: 200 # apply and destroy each wait up to 90
    env:
      AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
      AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
      AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - name: Build aksrest
        run: |
          make install
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"

      - name: Plan
        run: aksrest plan -f examples/03-fleet.yaml

      - name: Apply
        run: aksrest apply -f examples/03-fleet.yaml --report report.html

      # Steps that use the clusters go here.

      - name: Destroy
        if: always()
        run: aksrest destroy -f examples/03-fleet.yaml --yes

      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
          if-no-files-found: ignore
