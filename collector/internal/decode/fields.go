package decode

// field is one thing that a record may tell, whatever its form calls it.
type field int

const (
	unused field = iota

	apiTime
	workspaceTime
	plainTime
	operationValue
	operationName
	operationAction
	operationMessage
	resourceID
	lowerResourceID
	resourceEntity
	resourceScope
	resourceOrState
	resourceType
	eventID
	statusValue
	statusName
	eventName
	substatusValue
	substatusName
	statusCode
	statusMessage
	category
	description
	title
	healthStatus
	correlation
	apiVersion
	requestURL
	requestBody
	responseBody
	assignedPrincipal
	assignedRole

	caller
	claimUPN
	claimEmail
	claimName
	claimObject
	claimService
	claimApp
	claimType
	claimIdentity
	principalType
	callerAddress
	claimAddress

	changeTime
	changeTarget
	changeType
	changeList
	changeCount
	changeCut
	changedBy
	changedByType
	changeClient
	previousSnapshot
	newSnapshot

	policyList
	policyDeployment
	complianceCheck

	kubeTime
	kubeLine
	kubeMessage
	kubeAuditID
	kubeStage
	kubeVerb
	kubeURI
	kubeAgent
	kubeUser
	kubeObjectRef
	kubeStatus
	kubeCode
	kubeRequest
	kubeResponse

	azureError

	fieldCount
)

// structured fields keep an object as it is. Of any other field's object, the member "value" counts.
var structured = [fieldCount]bool{
	resourceOrState: true, requestBody: true, responseBody: true, statusMessage: true, changeList: true, azureError: true,
	kubeUser: true, kubeObjectRef: true, kubeStatus: true, kubeRequest: true, kubeResponse: true,
}

// section is an object within a record. It may come as an object, or as a string that holds one.
type section int

const (
	noSection section = iota
	top
	properties
	identity
	claims
	authorization
	httpRequest
	changeAttributes

	sectionCount
)

// member says where the value of a name goes.
type member struct {
	field   field
	section section
}

// members is what every form calls each field, in the spelling of fold. PowerShell puts a level of "content" in.
var members = [sectionCount]map[string]member{
	top: {
		"eventtimestamp": {field: apiTime}, "timegenerated": {field: workspaceTime}, "time": {field: plainTime},
		"operationnamevalue": {field: operationValue}, "operationname": {field: operationName},
		"resourceid": {field: resourceID}, "resourceuri": {field: resourceID}, "_resourceid": {field: lowerResourceID},
		"resource": {field: resourceOrState}, "resourcetype": {field: resourceType}, "id": {field: eventID},
		"activitystatusvalue": {field: statusValue}, "resulttype": {field: statusValue},
		"status": {field: statusName}, "activitystatus": {field: statusName}, "eventname": {field: eventName},
		"activitysubstatusvalue": {field: substatusValue}, "resultsignature": {field: substatusValue},
		"substatus": {field: substatusName}, "activitysubstatus": {field: substatusName},
		"category": {field: category}, "categoryvalue": {field: category}, "eventcategory": {field: category},
		"description": {field: description}, "resultdescription": {field: description},
		"correlationid": {field: correlation}, "apiversion": {field: apiVersion},
		"caller": {field: caller}, "eventinitiatedby": {field: caller}, "error": {field: azureError},
		"calleripaddress": {field: callerAddress},

		"properties": {section: properties}, "propertiesd": {section: properties}, "identity": {section: identity},
		"claims": {section: claims}, "claimsd": {section: claims}, "httprequest": {section: httpRequest},
		"authorization": {section: authorization}, "authorizationd": {section: authorization},

		"targetresourceid": {field: changeTarget}, "changetype": {field: changeType},
		"changes": {field: changeList}, "changedproperties": {field: changeList},
		"changescount": {field: changeCount}, "istruncated": {field: changeCut},
		"changetime": {field: changeTime}, "timestamp": {field: changeTime},
		"changedby": {field: changedBy}, "changedbytype": {field: changedByType}, "clienttype": {field: changeClient},
		"previousresourcesnapshotid": {field: previousSnapshot}, "newresourcesnapshotid": {field: newSnapshot},
		"changeattributes": {section: changeAttributes},

		"stagereceivedtime": {field: kubeTime}, "logs": {field: kubeLine}, "message": {field: kubeMessage},
		"auditid": {field: kubeAuditID}, "stage": {field: kubeStage}, "verb": {field: kubeVerb}, "requesturi": {field: kubeURI},
		"useragent": {field: kubeAgent}, "user": {field: kubeUser}, "objectref": {field: kubeObjectRef},
		"responsestatus": {field: kubeStatus}, "code": {field: kubeCode},
		"requestobject": {field: kubeRequest}, "request": {field: kubeRequest},
		"responseobject": {field: kubeResponse}, "response": {field: kubeResponse},
		"additionalfields": {section: properties},
	},
	properties: {
		"log": {field: kubeLine}, "policies": {field: policyList}, "deploymentid": {field: policyDeployment},
		"iscompliancecheck": {field: complianceCheck},
		"content":           {section: properties}, "eventproperties": {section: properties}, "httprequest": {section: httpRequest},
		"requestbody": {field: requestBody}, "responsebody": {field: responseBody},
		"entity": {field: resourceEntity}, "message": {field: operationMessage}, "title": {field: title},
		"currenthealthstatus": {field: healthStatus},
		"statuscode":          {field: statusCode}, "statusmessage": {field: statusMessage},
		"principalid": {field: assignedPrincipal}, "roledefinitionid": {field: assignedRole},

		"targetresourceid": {field: changeTarget}, "changetype": {field: changeType}, "changes": {field: changeList},
		"changescount": {field: changeCount}, "istruncated": {field: changeCut},
		"changeattributes": {section: changeAttributes},
	},
	identity: {"claims": {section: claims}, "authorization": {section: authorization}},
	claims: {
		"content": {section: claims}, "appid": {field: claimApp}, "idtyp": {field: claimType}, "ipaddr": {field: claimAddress},
		"xmsmirid": {field: claimIdentity}, "upn": {field: claimUPN}, "oid": {field: claimObject},
		soapClaim + "upn": {field: claimUPN}, soapClaim + "emailaddress": {field: claimEmail},
		soapClaim + "name": {field: claimName}, soapClaim + "spn": {field: claimService},
		"http://schemas.microsoft.com/identity/claims/objectidentifier": {field: claimObject},
	},
	authorization: {
		"action": {field: operationAction}, "scope": {field: resourceScope},
		"evidence": {section: authorization}, "principaltype": {field: principalType},
	},
	httpRequest: {"uri": {field: requestURL}, "url": {field: requestURL}, "clientipaddress": {field: callerAddress}},
	changeAttributes: {
		"changescount": {field: changeCount}, "istruncated": {field: changeCut},
		"timestamp": {field: changeTime}, "correlationid": {field: correlation},
		"changedby": {field: changedBy}, "changedbytype": {field: changedByType}, "clienttype": {field: changeClient},
		"previousresourcesnapshotid": {field: previousSnapshot}, "newresourcesnapshotid": {field: newSnapshot},
	},
}

const soapClaim = "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/"

// fold appends name in lower case, without quotes and the marks between words. A leading underscore stays,
// since _ResourceId and ResourceId are two columns.
func fold(folded, name []byte) []byte {
	for _, c := range name {
		switch {
		case 'A' <= c && c <= 'Z':
			folded = append(folded, c+'a'-'A')
		case c <= ' ' || c == '"' || c == '\\' || c == '-' || c == '_' && len(folded) > 0:
		default:
			folded = append(folded, c)
		}
	}
	return folded
}

func folded(name string) string { return string(fold(nil, []byte(name))) }
