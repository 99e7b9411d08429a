#!/usr/bin/env bash
# Builds static release archives and their checksums into dist/, or into $DIST.
set -euo pipefail

usage() {
  echo "usage: scripts/release.sh VERSION [OS/ARCH...]    for example: scripts/release.sh v1.0.0 linux/amd64" >&2
  exit 2
}

[[ ${1:-} =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]] || usage
version=$1
shift
if [[ $# -eq 0 ]]; then
  set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
fi
for target; do
  [[ $target =~ ^[a-z]+/[a-z0-9]+$ ]] || usage
done

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${DIST:=$root/dist}"
dist=$(cd "$DIST" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root"
export CGO_ENABLED=0

# build OS ARCH FOLDER
build() {
  GOOS=$1 GOARCH=$2 go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$3/" ./cmd/aksdrift
}

# licences OS ARCH prints those of Go and of every module that the binary holds.
licences() {
  {
    echo "Go $(go env GOROOT)"
    GOOS=$1 GOARCH=$2 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/aksdrift | sort -u
  } | while read -r module folder; do
    for file in "$folder"/{LICEN[CS]E,COPYING,NOTICE}*; do
      if [[ -f $file ]]; then
        printf '\n==== %s: %s\n\n' "$module" "${file##*/}"
        cat "$file"
      fi
    done
  done
}

# Completions are the same everywhere, so this machine's binary writes them for all.
build "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)" "$work/host"
mkdir "$work/completions"
for pair in bash:aksdrift.bash zsh:_aksdrift fish:aksdrift.fish powershell:aksdrift.ps1; do
  "$work/host/aksdrift" completion "${pair%:*}" >"$work/completions/${pair#*:}"
done

for target; do
  os=${target%/*} arch=${target#*/}
  name=aksdrift_${version}_${os}_$arch
  echo "building $name" >&2
  build "$os" "$arch" "$work/$name"
  cp -R LICENSE NOTICE README.md CHANGELOG.md docs examples "$work/completions" "$work/$name"
  licences "$os" "$arch" >"$work/$name/THIRD_PARTY_LICENSES"
  if [[ $os == windows ]]; then
    rm -f "$dist/$name.zip"
    (cd "$work" && zip -qr "$dist/$name.zip" "$name")
  else
    tar -C "$work" -czf "$dist/$name.tar.gz" "$name"
  fi
done

# The checksums also cover this version's archives from earlier runs, so targets can be built one at a time.
cd "$dist"
checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
"${checksum[@]}" "aksdrift_${version}"_*_* | tee "aksdrift_${version}_checksums.txt"
