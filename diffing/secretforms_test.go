package diffing_test

import (
	"strings"
	"testing"

	"aksdrift/diffing"
)

const (
	scaleSetWithSettings = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/nodes"
	extensionSettings    = "properties.virtualMachineProfile.extensionProfile.extensions[0].properties.settings"
)

// checkMasked wants each LEAK gone, and each "kept" still there.
func checkMasked(t *testing.T, form, given, got string) {
	t.Helper()
	if strings.Contains(got, "LEAK") || strings.Count(got, "kept") != strings.Count(given, "kept") {
		t.Errorf("%s, as a %s: %s", given, form, got)
	}
}

func cleanedEdit(path, value string) string {
	return *diffing.CleanEdits(scaleSetWithSettings, []diffing.Edit{{Path: path, New: &value}})[0].New
}

func TestFreeFormSettingsAreMaskedAlikeInBodiesAndRecords(t *testing.T) {
	for _, setting := range [][2]string{
		{"env", `[{"name":"STORAGE_KEY","value":"LEAK"},{"name":"REGION","value":"kept"}]`},
		{"env", `[{"key":"db-password","value":"LEAK"},{"name":"a","secureValue":"LEAK"}]`},
		{"taints", `[{"key":"secret","value":"kept","effect":"NoSchedule"}]`},
		{"secrets", `{"kept":"LEAK","more":{"inner":"LEAK"}}`},
		{"secrets", `[{"name":"kept","value":"LEAK"}]`},
		{"apiKeys", `["LEAK"]`},
		{"imagePullSecrets", `["kept"]`},
		{"args", `["--password","LEAK","--region","kept","--token","--kept","--token=LEAK"]`},
	} {
		name, value := setting[0], setting[1]
		body := []byte(`{"properties":{"virtualMachineProfile":{"extensionProfile":{"extensions":[{"properties":{"settings":{"` +
			name + `":` + value + `}}}]}}}}`)
		fresh := new(diffing.Cleaner).Clean(scaleSetWithSettings, body)
		checkMasked(t, "body", value, string(fresh.Data))
		checkMasked(t, "record", value, cleanedEdit(extensionSettings+"."+name, value))
		if stored := diffing.NewBody(body, "", 0).Cleaned(); stored.Key != fresh.Key || fresh.Cleaned() != fresh {
			t.Errorf("a stored body comes to %s, and a new one to %s", stored.Data, fresh.Data)
		}
	}
}

func TestARecordIsMaskedWhereItsPathCannotTell(t *testing.T) {
	for path, value := range map[string]string{
		extensionSettings + ".env[0].value":                                    "LEAK",
		extensionSettings + ".env[0].name":                                     "kept",
		extensionSettings + ".args[1]":                                         "LEAK",
		extensionSettings + ".args[0]":                                         "--kept",
		extensionSettings + ".secrets.db":                                      "LEAK",
		extensionSettings + ".secrets":                                         "LEAK",
		extensionSettings + ".fileUris[0]":                                     "https://example.com/kept?sig=LEAK",
		extensionSettings + ".proxy":                                           "kept:LEAK@proxy.example.com",
		"properties.virtualMachineProfile.osProfile.secrets[0].sourceVault.id": "kept",
		"properties.fieldOfNextYear[0]":                                        "kept",
		"tags.value":                                                           "kept",
		"tags.secrets":                                                         "kept",
	} {
		checkMasked(t, path, value, cleanedEdit(path, value))
	}
}

func TestOnlyACommandLineThatMayHoldASecretIsMasked(t *testing.T) {
	for _, command := range []string{
		"powershell -ExecutionPolicy Bypass -File ConfigureRemotingForAnsible.ps1 kept",
		"msiexec /i kept.msi /passive",
		"curl -o kept https://example.com/a && mkdir -p $PWD/out",
		"docker run -p 80:80 kept",
		"curl -u me:LEAK https://example.com",
		"docker login -u me -p LEAK",
		"sshpass LEAK ssh host",
		"setup -ExecutionPolicy Bypass -dbPass LEAK",
	} {
		checkMasked(t, "command", command, diffing.CleanSetting("commandToExecute", command))
	}
}

func TestCredentialsWithNoSchemeOrInAQuotedPairAreMasked(t *testing.T) {
	for _, text := range []string{
		"cannot reach kept:LEAK@proxy:3128 in time",
		"kept:LEAK@tcp(db:3306)/shop",
		`bad [{"name":"DB_PASSWORD","value":"LEAK"},{"name":"REGION","value":"kept"}]`,
		`{"message":"bad {\"name\": \"API_TOKEN\", \"value\": \"LEAK\"} kept"}`,
		"oidc:kept@example.com",
		"shop:kept@sha256:0123abcd",
	} {
		checkMasked(t, "text", text, diffing.CleanText(text))
	}
}
