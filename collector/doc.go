// Package collector turns Azure's services and the files that people save from them into evidence.
//
// Import reads files and Collect reads Azure. Both frame records (internal/frame) and then decode them
// (internal/decode), so a row gives the same evidence by either way. Nothing here writes to Azure, and secrets are
// masked before evidence leaves the package.
package collector
