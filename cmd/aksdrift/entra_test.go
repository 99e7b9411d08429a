package main

import (
	"testing"
	"time"

	"aksdrift/test/standin"
)

func TestSignInToPostgresWaitsForASlowAzureCLI(t *testing.T) {
	azure := standin.New(t)
	azure.Edit(func(w *standin.World) { w.SignInTakes = 13 * time.Second })
	if password, err := tokensFrom(azure, "https://database.example")(t.Context()); err != nil || password == "" {
		t.Errorf("got the password %q and the error %v", password, err)
	}
}
