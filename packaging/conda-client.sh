# shellcheck shell=sh
# For packaging/pinned-tools: finds a conda client, and runs it with only those of the user's settings that
# recipes/host/conda-settings.txt lists. src/fetch/client_settings.cpp does the same for the tool, and gives the reasons.

# conda's packages let their group write, which is harmless if that is root's and has no other member.
has_harmless_group() {
  [ "$(stat -c %g "$1")" = 0 ] && [ -z "$(getent group 0 | cut -d : -f 4 | sed 's/^root$//')" ] &&
    [ -z "$(awk -F : '$4 == 0 && $3 != 0' /etc/passwd)" ] &&
    case $(LC_ALL=C ls -ld "$1") in ??????????+*) false ;; esac # an access control list
}

# Whether only root can change the file, the folders on the way to it, and what it links to.
is_roots_alone() {
  place=$1
  while [ "$place" != / ]; do
    case $(stat -c %u%A "$place") in
      0l* | 0d????????[tT] | 0?????-??-?) ;;
      0????????-?) has_harmless_group "$place" || return 1 ;;
      *) return 1 ;;
    esac
    if [ -L "$place" ]; then
      target=$(readlink "$place")
      case $target in /*) ;; *) target=$(dirname "$place")/$target ;; esac
      (is_roots_alone "$target") || return 1
    fi
    place=$(dirname "$place")
  done
}

# Prints the path of the host's client, if it has one. Root passes over one that another user can change.
find_client() {
  for name in micromamba "${MAMBA_EXE:-mamba}" conda "${CONDA_EXE:-conda}"; do
    found=$(command -v "$name") || continue
    case $found in /*) ;; *) continue ;; esac
    [ "$(id -u)" -ne 0 ] || is_roots_alone "$found" || continue
    printf '%s\n' "$found"
    return
  done
}

# Reads a client's list of its files, and writes the obeyed part of each into the folder $2. $1 lists the obeyed keys.
copy_obeyed_settings() {
  number=100
  sed 's/^==> \(.*\) <==$/\1/' | while read -r file; do
    case $file in \~/*) file=$HOME${file#?} ;; /*) ;; *) continue ;; esac
    [ -f "$file" ] || continue
    number=$((number + 1))
    awk 'NR == FNR { obeyed[$0]; next }
         /^[A-Za-z_][A-Za-z0-9_]*[ \t]*:/ { split($0, parts, /[ \t:]/); hidden = !(parts[1] in obeyed) }
         !hidden' "$1" "$file" >"$2/$number.yml"
  done
}

unset_other_settings() {
  for name in $(env | sed -En 's/^((CONDA|MAMBA)_[A-Z0-9_]+)=.*/\1/p'); do
    grep -qixF "${name#*_}" "$1" || grep -qrF "$name" "$2" || unset "$name"
  done
  unset CONDARC MAMBARC
}

# conda always reads the machine's files and those of its own folder. A variable overrides them.
override_machines_files() {
  export CONDA_OFFLINE=false CONDA_DRY_RUN=false CONDA_USE_ONLY_TAR_BZ2=false CONDA_ALWAYS_SOFTLINK=false
}

# Links all of the folder $1 into $2, except what belongs to conda.
link_all_but_settings() {
  mkdir -p "$2"
  [ ! -d "$1" ] || find "$1/" -mindepth 1 -maxdepth 1 ! -name .conda ! -name .condarc ! -name .config ! -name conda \
    -exec ln -s -t "$2" {} +
}

#   run_with_obeyed_settings KEYS_FILE SCRATCH_FOLDER CLIENT ARGUMENT...
# Package caches that could not be hidden from the client are listed in SCRATCH_FOLDER/other-caches.
run_with_obeyed_settings() (
  keys=$1 scratch=$2
  shift 2
  mkdir -m 700 "$scratch/settings"
  : >"$scratch/other-caches"
  if listed=$("$1" config sources 2>/dev/null); then
    printf '%s\n' "$listed" | copy_obeyed_settings "$keys" "$scratch/settings"
    { [ ! -f "${SSL_CERT_FILE:-}" ] || printf 'ssl_verify: |-\n  %s\n' "$SSL_CERT_FILE"; } >"$scratch/settings/999.yml"
    unset_other_settings "$keys" "$scratch/settings"
    set -- "$@" --rc-file "$scratch"/settings/*.yml
  elif listed=$("$1" config --show-sources 2>/dev/null); then
    printf '%s\n' "$listed" | copy_obeyed_settings "$keys" "$scratch/settings"
    unset_other_settings "$keys" "$scratch/settings"
    link_all_but_settings "${HOME:-/nonexistent}" "$scratch/home"
    link_all_but_settings "${XDG_CONFIG_HOME:-${HOME:-/nonexistent}/.config}" "$scratch/home/.config"
    unset XDG_CONFIG_HOME
    export HOME="$scratch/home" CONDARC="$scratch/settings"
    override_machines_files
    "$1" config --show pkgs_dirs | sed -n 's/^ *- //p' >"$scratch/other-caches"
  fi
  CONDA_PKGS_DIRS=$scratch/packages XDG_CACHE_HOME=$scratch/cache "$@"
)

#   run_without_settings SCRATCH_FOLDER CLIENT ARGUMENT...
run_without_settings() (
  scratch=$1
  shift
  unset_other_settings /dev/null /dev/null
  unset XDG_CONFIG_HOME
  override_machines_files
  HOME=$scratch XDG_CACHE_HOME=$scratch MAMBA_NO_RC=true "$@"
)
