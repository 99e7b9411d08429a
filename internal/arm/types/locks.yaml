type: Microsoft.Authorization/locks
noun: lock
mode: compared
read: {apiVersion: 2020-05-01, by: subscription, order: 7, optional: true, notFound: LockNotFound}
links: {inherited: true}
detail:
  - paths: [properties.level]
