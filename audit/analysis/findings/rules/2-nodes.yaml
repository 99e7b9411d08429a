- rule: system-label-lost
  severity: critical
  lasting: true
  undo: losses
  when: A surviving node pool loses a `kubernetes.azure.com/` label, or a spot pool has neither priority label.
  next: Put it back. If AKS refuses the reserved prefix, replace the node pool.

- rule: system-taint-lost
  severity: critical
  lasting: true
  undo: losses
  when: A surviving node pool loses the spot taint or `CriticalAddonsOnly`.
  otherwise: Put it back with the other taints, since an update replaces the whole set.

- rule: labels-replaced
  severity: warning
  undo: losses
  when: One write adds labels or taints to a node pool, and drops others that a user had set.
  otherwise: If the loss was not meant, set old and new together, since an update replaces the whole set.

- rule: taint-added
  severity: warning
  when: A node pool that has nodes gets a new `NoSchedule` or `NoExecute` taint.
  triggers:
    - paths: ["properties.agentPoolProfiles[*].nodeTaints[*]"]
      change: added
      only: new-repelling-taint
      says: "{resource} got the taint {name}"
      effect: Pods that do not tolerate it can no longer start there, and NoExecute evicts them.

- rule: tag-label-invalid
  severity: warning
  lasting: true
  when: A scale set's tag that encodes a node label or taint, for the autoscaler or kops, decodes to an empty or invalid key.
  next: Correct the tag where it is declared. A key holds at most one slash, written _, after a DNS name.

- rule: tag-label-ambiguous
  severity: info
  lasting: true
  when: "Such a tag's underscore decodes to a slash after a prefix with no dot: `disk_type` is read as `disk/type`."

- rule: version-skew
  severity: warning
  lasting: true
  when: A node pool is three or more minor versions behind its control plane; before 1.28, two. One that catches up
    within six hours is withdrawn.
  next: Upgrade the node pool, which drains its nodes. If a tool declares its version, raise it there.

- rule: nodes-reimaged
  severity: info
  undo: none
  when: >-
    Node images move, other than by AKS inside the maintenance window; or new single nodes have an image that no older one had. A
    warning under a write, not AKS's own, that moves no Kubernetes version and is no upgrade action.
  apartDays: 1

- rule: expander-changed
  severity: warning
  oneValue: true
  when: The autoscaler's expander changes.
  otherwise: If this was not meant, set it back.
  triggers:
    - paths: [properties.autoScalerProfile.expander]
      change: any
      default: random
      says: the autoscaler's expander on {resource} changed from {before} to {after}
      effect: It now picks the node pool to grow another way.

- rule: priorities-changed
  severity: warning
  apartDays: 1
  when: The `cluster-autoscaler-priority-expander` ConfigMap is written. It needs the [Kubernetes audit log](causes.md).
  next: Check the list with `kubectl -n kube-system get configmap cluster-autoscaler-priority-expander -o yaml`.

- rule: scale-up-against-priority
  severity: info
  when: >-
    Under the `priority` expander, a node pool grows while one that ranks higher has room. It needs the
    `cluster-autoscaler-priority-expander` ConfigMap as `--priority-expander FILE`, so the SQL views lack it.
  next: >-
    Check what the pending pods asked for. The usual cause: regular nodes do not carry kubernetes.azure.com/scalesetpriority, so
    an affinity on it selects spot nodes only.

- rule: scale-up-failed
  severity: warning
  loop: true
  when: Scaling, or a single node's VM, is refused for quota, capacity or a full subnet.

- rule: scaled-down-by-reconcile
  severity: warning
  when: AKS lowers the capacity of a node pool that it does not autoscale, during a cluster write that scales nothing, outside an upgrade.
  next: Use AKS's own autoscaler, or scale the node pool and not its scale set; any write on the cluster resets a scale set.

- rule: node-churn
  severity: warning
  loop: true
  endsWhenQuiet: true
  when: >-
    Within six hours, ten or more of a cluster's single nodes, and most of those that it made, are deleted within 20 minutes of
    being made.
  next: Read the NodeClaims' events, and check that new nodes can reach the API server and pull images.

- rule: pool-replaced
  severity: info
  undo: none
  when: A node pool is deleted and made again within a day with other settings, as Terraform does to change its size.

- rule: pool-deleted
  severity: warning
  when: >-
    An application deletes a node pool that has nodes, and within a day none replaces it that has its name, or its labels, taints,
    priority and operating system.
  next: If the node pool was made by hand, add it to what the application declares before making it again.

- rule: cluster-deleted
  severity: warning
  when: A cluster is deleted, unless it is known to be under a week old. Critical if a failed attempt to make it again follows.
  otherwise: If this was not meant, make it again from where it is declared, and put a CanNotDelete lock on it.
