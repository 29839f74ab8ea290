# Builds a fleet, keeps a report, and removes the fleet again.
#
# Needs an Azure Resource Manager service connection that uses workload identity
# federation. The AzureCLI task exports the connection's ids; with the job's token,
# aksrest asks Azure Pipelines for a new assertion at each renewal.
trigger: none
pr: none

parameters:
  - name: serviceConnection
    type: string
    default: azure

jobs:
  - job: fleet
    pool:
      vmImage: ubuntu-latest
    timeoutInMinutes: 200 # apply and destroy each wait up to 90
    cancelTimeoutInMinutes: 90 # time for the clean-up of a cancelled run
    steps:
      - checkout: self

      - task: GoTool@0
        inputs:
          version: "1.26.0"

      - bash: |
          set -euo pipefail
          make install
          echo "##vso[task.prependpath]$(go env GOPATH)/bin"
        displayName: Build aksrest

      - task: AzureCLI@2
        displayName: Plan
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)
        inputs:
          azureSubscription: ${{ parameters.serviceConnection }}
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: aksrest plan -f examples/03-fleet.yaml

      - task: AzureCLI@2
        displayName: Apply
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)
        inputs:
          azureSubscription: ${{ parameters.serviceConnection }}
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: aksrest apply -f examples/03-fleet.yaml --report report.html

      # Steps that use the clusters go here.

      - task: AzureCLI@2
        displayName: Destroy
        condition: always()
        env:
          SYSTEM_ACCESSTOKEN: $(System.AccessToken)
        inputs:
          azureSubscription: ${{ parameters.serviceConnection }}
          scriptType: bash
          scriptLocation: inlineScript
          inlineScript: aksrest destroy -f examples/03-fleet.yaml --yes

      - bash: |
          if [ -f report.html ]; then
            echo "##vso[artifact.upload artifactname=report]$PWD/report.html"
          fi
        displayName: Keep the report
        condition: always()
