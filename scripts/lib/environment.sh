# shellcheck shell=bash
# Sourced by the scripts: installs conda environments and builds with CMake.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Outside the checkout, so that every clone shares one environment and one compiler cache.
cache=${REPRISE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/reprise}
# The preset and the folder of the usual build.
# shellcheck disable=SC2034
if [[ ${REPRISE_CUDA:-} ]]; then usual=(cuda build/cuda); else usual=(release build); fi

# download URL FILE
download() {
  if type -P curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  else
    wget --no-verbose --output-document "$2" "$1"
  fi
}

# fetch_micromamba FILE: downloads it from its makers' releases, and checks it against their checksum.
fetch_micromamba() (
  local file=$1 platform url draft
  local releases=${REPRISE_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}
  platform=$(uname -m)
  url=$releases/micromamba-linux-${platform/x86_64/64}
  echo "Neither micromamba, mamba nor conda is on PATH; downloading $url" >&2
  mkdir -p "${file%/*}" && draft=$(mktemp -d "$file.XXXXXX") || exit
  # shellcheck disable=SC2064 # The variable is gone by the time the trap runs.
  trap "rm -rf ${draft@Q}" EXIT
  if ! download "$url" "$draft/program" || ! download "$url.sha256" "$draft/sum"; then
    echo "The download failed. Install micromamba, mamba or conda, and run this again." >&2
    exit 1
  fi
  if [[ $(sha256sum <"$draft/program" | head -c 64) != "$(head -c 64 "$draft/sum")" ]]; then
    echo "$url does not match its checksum, so it was not installed." >&2
    exit 1
  fi
  chmod +x "$draft/program" && mv "$draft/program" "$file"
)

# Prints the path of micromamba, mamba or conda. Without any, fetches micromamba into the cache.
find_installer() {
  type -P micromamba || type -P mamba || type -P conda || {
    [[ -x $cache/bin/micromamba ]] || fetch_micromamba "$cache/bin/micromamba" || return
    echo "$cache/bin/micromamba"
  }
}

# install_environment FILE PREFIX: makes PREFIX match FILE. Costs one comparison when it does.
install_environment() (
  local file=$1 prefix=$2 installer
  cmp -s "$file" "$prefix/installed.yml" && exit
  mkdir -p "$cache"
  exec 9>"$prefix.lock"
  flock 9
  cmp -s "$file" "$prefix/installed.yml" && exit
  installer=$(find_installer) || exit
  echo "Installing $(basename "$file") into $prefix" >&2
  rm -rf "$prefix"
  # With --quiet, micromamba would not even say why it failed.
  if ! "$installer" env create --yes --prefix "$prefix" --file "$file" >"$prefix.log" 2>&1; then
    tail -n 40 "$prefix.log" >&2
    exit 1
  fi
  cp "$file" "$prefix/installed.yml"
)

# Prints environment.yml with the lines of packaging/cuda.yml in place of those for the same packages.
# Python's PyTorch, which only tests and benchmarks use, is left out.
cuda_packages() {
  awk -F '[ =]+' 'NR == FNR { if ($2 == "-") changed[$3] = $0; next }
    !($3 in changed || $3 == "pytorch"); END { for (name in changed) print changed[name] }' \
    "$root/packaging/cuda.yml" "$root/environment.yml"
}

# Installs environment.yml, or under REPRISE_CUDA its CUDA variant, and puts its tools first on PATH.
use_environment() {
  local file=$root/environment.yml
  if [[ ${REPRISE_CUDA:-} ]]; then
    file=$cache/environment-cuda.yml
    mkdir -p "$cache" && cuda_packages >"$file.$$" && mv "$file.$$" "$file"
  fi
  export REPRISE_PREFIX=$cache/env${REPRISE_CUDA:+-cuda}
  install_environment "$file" "$REPRISE_PREFIX" || return
  export PATH=$REPRISE_PREFIX/bin:$PATH
}

# build PRESET FOLDER TARGET...: builds what is stale, with all output on stderr.
build() (
  local preset=$1 folder=$root/$2
  shift 2
  cd "$root" || exit
  mkdir -p "$folder"
  exec 9>"$folder/.lock"
  flock 9
  [[ -f $folder/build.ninja ]] || cmake --preset "$preset" --log-level=WARNING >&2 || exit
  ninja -C "$folder" -j "$(nproc)" "$@" | sed -u -e '/^ninja: Entering/d' -e '/^ninja: no work/d' \
    -e '/Re-checking globbed/d' >&2
)

# run_tests FOLDER ARGUMENT...
run_tests() {
  ctest --test-dir "$root/$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}
