volatile: [etag, provisioningState, systemData]
tags: [tags]
caseless: [name, type, principalId, clientId, objectId, tenantId, resourceGuid]
spellings:
  location: location
sentEarly: [id, name, type, etag]
secrets: [customData, userData, protectedSettings]
