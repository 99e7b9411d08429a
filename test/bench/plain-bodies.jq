# The jq baseline: print each response of a storage export without its etags and provisioning states, with sorted
# keys (run it with -cS), for uniq or diff to compare.
.properties.responseBody as $body
| select($body != null)
| {resource: .resourceId, time, body: ($body | fromjson | del(.. | objects | .etag, .provisioningState))}
