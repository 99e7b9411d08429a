- rule: api-version-flapping
  severity: info
  loop: true
  endsWhenQuiet: true
  when: >-
    Within three days, three or more no-ops on a resource differ only in what their API versions show. Nothing changed, and no
    writer is blamed.
  next: No writer is at fault, and the portal's Change history may show the same. One API version for all would quiet it.

- rule: write-loop
  severity: info
  loop: true
  endsWhenQuiet: true
  when: >-
    Within three days, one actor writes to one resource ten or more times in a row, and each write fails or has no known effect.
    `unknown` counts, except for AKS and the cluster itself. The cloud provider's rewrites do not where the logs show its restart or
    a Service's edit just before, nor its one for each Service after nodes come or go. A warning if more often than every 15 minutes,
    or if the cluster's own writes fail and no other rule tells of that.

- rule: reverted
  severity: info
  when: A path goes A, B, A, once, within 30 days, and not by one actor alone. A warning when an application undoes a person.
  next: If it was meant to stay, make the edit where the value is declared.

- rule: writer-conflict
  severity: warning
  endsWhenQuiet: true
  when: A path is undone twice or more in all (A, B, A, B is twice), and two actors take part. It replaces `reverted`.
  next: "Give the value one owner: declare the same in both places, or drop it from one."

- rule: flapping
  severity: warning
  endsWhenQuiet: true
  when: The same, with no second actor known. A person who goes back and forth is not flapping, nor is one writer that scales, or stops and starts.
  next: Look for two sources of the value behind one identity, such as two pipelines or two replicas of a controller.

- rule: manual-edit-in-node-group
  severity: warning
  when: A person creates, changes, deletes or stops something in a node resource group, other than their own tags.
  next: Make the change on the cluster, the node pool or the Service. A node resource group lockdown refuses such edits.

- rule: write-refused
  severity: warning
  loop: true
  lasting: true
  onlyWhileOpen: true
  when: >-
    Writes by AKS or the cluster's identity are refused for policy, a lock, permission or validation, and none has succeeded since.
    Ten in a day stay a finding once resolved.

- rule: stuck-failed
  severity: critical
  lasting: true
  when: The latest known state of a resource or node pool is `Failed`, and no write has succeeded since. One that
    is over within an hour is withdrawn.
  next: Fix the cause, then reconcile with an update that changes nothing.

- rule: unapproved-change
  severity: warning
  when: A change breaks a rule of `change-control` in the config file. It is found on reading, so the SQL views lack it.
