# A node fleet: many pools on one cluster, with shared defaults.
#   aksrest --emulator apply -f examples/02-node-fleet.yaml
# To add the pools to a cluster that someone else manages, replace the marked
# lines with `existing: true`.
version: 1
resource-group: farm
location: westus2
tags: {owner: render, cost-center: "4410"}
shorten-names: true # over-long pool names become stable, valid ones; apply prints the mapping

defaults:
  nodepool:
    node-vm-size: Standard_D8s_v5
    node-count: 2
    node-osdisk-size: 50G
    zones: [1, 2, 3]
    max-surge: 33%
    drain-timeout: 15
    labels: {farm: render}

clusters:
  - name: farm
    tier: standard # remove for an existing cluster
    network-plugin: azure # remove for an existing cluster
    nodepools:
      - name: system
        mode: System
        node-vm-size: Standard_D4s_v5
        only-critical-addons: true

      # Maps merge with the defaults; lists and single values replace them.
      - name: compositing-highmem
        node-vm-size: Standard_E16s_v5
        node-osdisk-size: 256Gi
        labels: {stage: compositing}
        tags: {cost-center: "4420"}
        node-taints: ["stage=compositing:NoSchedule"]
        kubelet-config: {cpuManagerPolicy: static, imageGcHighThreshold: 80, imageGcLowThreshold: 60}
        linux-os-config:
          transparentHugePageEnabled: madvise
          sysctls: {netCoreSomaxconn: 16384, vmMaxMapCount: 262144}

      - name: gpu
        node-vm-size: Standard_NC24ads_A100_v4
        priority: Spot
        eviction-policy: Delete
        enable-cluster-autoscaler: true
        node-count: 0
        min-count: 0
        max-count: 40
        max-surge: null # drops the default, which a Spot pool cannot take
        zones: [""] # a blank zone is no zone
        node-taints: [{key: sku, value: gpu, effect: NoSchedule}]

      # Windows allows 6 characters, so this name is shortened too.
      - name: windows-encode
        os-type: Windows
        os-sku: Windows2022
        node-osdisk-size: 128G
        max-pods: "" # as generated files have it: unset

      # batch1, batch2 and batch3, one in each zone.
      - name: batch${index}
        replicas: 3
        zones: ["${index}"]
