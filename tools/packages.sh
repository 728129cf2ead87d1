# shellcheck shell=bash
# Unpacks packages into a folder without installing them. Sourced by tools/corpus and tools/peers.

# unpack_debian FOLDER PACKAGE...
unpack_debian() (
  mkdir -p "$1" && cd "$1" && shift || exit
  # apt's own user may not be able to reach the folder.
  download=(apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "$@")
  "${download[@]}" || { apt-get update -qq && "${download[@]}"; } || exit
  for archive in ./*.deb; do
    dpkg-deb --extract "$archive" . || exit
  done
)

# unpack_wheel FOLDER REQUIREMENT
unpack_wheel() {
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --dest "$1" "$2" &&
    python3 -m zipfile --extract "$1"/*.whl "$1"
}

# unpack_source FOLDER PACKAGE INDEX: the upstream archive of a source package goes to FOLDER/tree. Debian's patches are
# left out, since they often mend what is to be found. The index of sources is kept in INDEX, apart from the system's.
unpack_source() (
  mkdir -p "$1/tree" "$3/lists/partial" "$3/parts" && cd "$1" || exit
  apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$3/parts" -o "Dir::State::Lists=$3/lists"
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o "APT::Sandbox::User=$(id -un)")
  if ! compgen -G "$3/lists/*Sources*" >/dev/null; then
    sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$3/parts/debian.sources"
    "${apt[@]}" update || exit
  fi
  # Only the archive is needed, and tar says so if that is what failed.
  "${apt[@]}" source --download-only --only-source "$2" || true
  rm -f ./*.asc
  tar --extract --file ./*.orig.tar.* --directory tree --strip-components=1
)
