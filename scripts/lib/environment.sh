# shellcheck shell=bash
# Sourced by the scripts: installs conda environments and builds with CMake.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Outside the checkout, so that every clone shares one environment and one compiler cache.
cache=${REPRISE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/reprise}

# Prints the path of micromamba, mamba or conda.
find_installer() {
  type -P micromamba || type -P mamba || type -P conda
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
  "$installer" env create --yes --quiet --prefix "$prefix" --file "$file" >&2 || exit
  cp "$file" "$prefix/installed.yml"
)

# Installs environment.yml and puts its tools first on PATH.
use_environment() {
  install_environment "$root/environment.yml" "$cache/env"
  export REPRISE_PREFIX=$cache/env PATH=$cache/env/bin:$PATH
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
