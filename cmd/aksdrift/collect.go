package main

import "github.com/spf13/cobra"

func newCollectCommand(*app) *cobra.Command { return &cobra.Command{Use: "collect"} }
