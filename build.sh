#!/usr/bin/env bash
# Builds, tests and packages trueflame. Needs Go and Node.js; installs the rest.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=scripts/tools.sh
. scripts/tools.sh

usage() {
  cat <<'EOF'
usage: ./build.sh [COMMAND]

  (none)    build dist/site and dist/trueflame
  site      build only dist/site
  cli       build only dist/trueflame, with the site as last built
  serve     build, serve the page on loopback and print its address
  lint      run the linters and the type checker
  test      lint, then run the page's unit tests, the Go tests and the browser tests
  bench     run the benchmarks
  package   write the site and CLI archives to dist/release

SITE_URL is the public address that links point to. VERSION names the build.
BROTLI_QUALITY is that of the precompressed files: 6 unless set, and 11 for package.
NEWEST_GOROOT is the newest Go, for the tests; if it is not set, they fetch one.
EOF
}

export VERSION=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
export SITE_URL=${SITE_URL:-}
accept=../shared/accept

# Inlining adds 0.4 MB to the gzipped core, so only the packages that hold or serve hot loops get it.
hot_packages=(
  runtime internal/... math/bits encoding/binary slices bytes strings cmp sort compress/flate
  trueflame/elf/{debuginfo,pclntab,unwind,internal/dwarfbytes} trueflame/core/{table,table/deltas,calls,link,query,unwind}
  trueflame/core/query/{frames,samples,compare,filters,gates,trees,tables,search,timeline,pace}
  trueflame/core/read/{pprof,build,lines,chrome}
)

# compile_core OUT [FLAG...] passes the flags to go build. They inline nothing unless they say so.
compile_core() {
  GOOS=js GOARCH=wasm go build -trimpath -buildvcs=false -gcflags=all=-l -o "$@" ./wasm
}

# A link's first graph comes from the first core, which is cut from the whole one. See docs/performance.md.
build_site() {
  need_node_modules
  local work=dist/cores package inlining=()
  for package in "${hot_packages[@]}"; do inlining+=("-gcflags=$package="); done
  rm -rf $work
  mkdir -p $work
  compile_core $work/whole.wasm "${inlining[@]}" -ldflags="${CORE_LDFLAGS--s -w}"
  node scripts/shrink/main.mjs $work/whole.wasm

  compile_core $work/plain.wasm # without inlining, so that each function that runs is seen to
  node scripts/first/main.mjs unused $work/plain.wasm $work/links.json | go run ./scripts/first/hollow ./wasm "$PWD/$work/_hollow"
  compile_core $work/first.wasm "-gcflags=all=-l -wb=false" "${inlining[@]/%/-wb=false}" -overlay $work/_hollow/overlay.json
  node scripts/first/main.mjs trim $work/first.wasm $work/links.json $work/whole.wasm

  node scripts/site.mjs $work/first.wasm $work/whole.wasm "$(go env GOROOT)/lib/wasm/wasm_exec.js"
}

build_cli() {
  CGO_ENABLED=0 go build -trimpath -buildvcs=false -o "${1:-dist/trueflame}" \
    -ldflags="-s -w -X 'main.version=$VERSION' -X 'main.siteURL=$SITE_URL'" ./cmd/trueflame
}

build() {
  build_site
  build_cli
}

lint() {
  need_node_modules
  need_go_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint 2.15.0
  need_go_tool actionlint github.com/rhysd/actionlint/cmd/actionlint 1.7.12
  golangci-lint run ./...
  GOOS=js GOARCH=wasm golangci-lint run ./wasm/...
  npx biome check --error-on-warnings
  npx tsc --noEmit
  actionlint .github/workflows/*.yml
}

run_tests() {
  need_programs chromium firefox-esr debuginfod gcc qemu-aarch64
  need_newest_go
  lint
  npx vitest run
  build
  go test ./...
  npx playwright test
}

bench() {
  need_programs chromium
  build
  local failed=0 script
  go test -run '^$' -bench . -benchmem ./...
  for script in e2e/bench/*.mjs; do
    node "$script" || failed=1
  done
  if [ -d $accept ]; then
    need_programs llvm-symbolizer perf g++
    local big
    big=$($accept/big-binaries.sh)
    node $accept/visit.mjs --max-link 1 --max-hosted 1 --max-again 0.8 || failed=1
    node $accept/speed.mjs --profile ../shared/profiles/go-compiler-cpu.pb.gz --min-ratio 3 || failed=1
    node $accept/speed.mjs --samples 20000 --min-ratio 6 || failed=1
    node $accept/speed.mjs --peers speedscope --min-ratio 50 --max-memory-ratio 0.12 || failed=1
    node $accept/speed.mjs --samples 2000000 --peers '' --max-mb 1500 || failed=1
    node $accept/symbols.mjs --elf "$big/go-compile" --max-ratio 0.7 || failed=1
    node $accept/symbols.mjs --elf "$big/python.debug" --max-ratio 0.7 || failed=1
    node $accept/symbols.mjs --elf "$big/ceph.debug" --max-ratio 0.7 || failed=1
    node $accept/unwind-speed.mjs --max-cli 1 --max-page 3 --max-mb 600 || failed=1
  fi
  return $failed
}

package() {
  need_programs zip
  BROTLI_QUALITY=11 build_site
  local release=$PWD/dist/release target name stage
  rm -rf "$release"
  mkdir -p "$release"
  tar -czf "$release/trueflame-$VERSION-site.tar.gz" -C dist site
  for target in linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64; do
    name=trueflame-$VERSION-${target/\//-}
    stage=$release/$name
    mkdir "$stage"
    cp LICENSE docs/cli.md "$stage"
    GOOS=${target%/*} GOARCH=${target#*/} build_cli "$stage/"
    case $target in
      windows/*) (cd "$release" && zip -qr "$name.zip" "$name") ;;
      *) tar -czf "$stage.tar.gz" -C "$release" "$name" ;;
    esac
    rm -r "$stage"
  done
  ls "$release"
}

case ${1:-build} in
  build) build ;;
  site) build_site ;;
  cli) build_cli ;;
  serve)
    build
    exec dist/trueflame open --no-browser ${PORT:+--port "$PORT"}
    ;;
  lint) lint ;;
  test) run_tests ;;
  bench) bench ;;
  package) package ;;
  help | -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
